// SPDX-License-Identifier: GPL-2.0-or-later
#include "controller/shortlist.hpp"

#include <algorithm>
#include <memory>
#include <tuple>

#include "controller/offers.hpp"
#include "slurm/controller/cluster.h"

namespace espalier::controller {
namespace {

auto terms_of(const esp_request& request) {
    return std::tie(request.min_nodes, request.max_nodes, request.wants_most_nodes,
                    request.wants_fewest_nodes, request.cpus, request.gpus, request.exclusive,
                    request.prefers_busy_nodes);
}

auto price_of(const esp_candidate& node) {
    return std::tie(node.node, node.weight, node.must_boot, node.outside_reservation, node.cores,
                    node.spare_gpus);
}

}  // namespace

std::optional<Shortlist> Shortlist::draw_up(esp_job_test* test, const esp_trial& trial,
                                            bool marks_are_current, const Fabric& fabric,
                                            const SolverOptions& options) {
    Shortlist list;
    const auto room = std::make_unique_for_overwrite<esp_candidate[]>(esp_node_limit());
    const auto count =
        esp_test_forecast(test, trial, marks_are_current, &list.request_, room.get());
    if (count < 0) return std::nullopt;
    const std::span foreseen(room.get(), count);
    list.placement_ = place(fabric, candidates_of(foreseen), request_of(list.request_), options);
    if (list.placement_) {
        list.list_nodes(foreseen);
    } else {
        list.hopeless_ = options.max_level != unlimited || !may_suffice(foreseen, list.request_);
    }
    return list;
}

void Shortlist::list_nodes(std::span<const esp_candidate> foreseen) {
    if (!placement_) return;
    for (const auto node : placement_->nodes) {
        foreseen_.push_back(
            *std::ranges::lower_bound(foreseen, index_of(node), {}, &esp_candidate::node));
    }
    auto lightest = std::ranges::min(foreseen_, {}, &esp_candidate::weight);
    for (const auto& node : foreseen) {
        if (node.weight < lightest.weight && node.cpus > 0) lightest = node;
    }
    const auto at = std::ranges::lower_bound(foreseen_, lightest.node, {}, &esp_candidate::node);
    if (at == foreseen_.end() || at->node != lightest.node) foreseen_.insert(at, lightest);
    for (const auto& node : foreseen_) numbers_.push_back(node.node);
}

bool Shortlist::is_borne_out(const esp_request& request,
                             std::span<const esp_candidate> offered) const {
    if (!placement_ || terms_of(request) != terms_of(request_) ||
        !std::ranges::equal(offered, foreseen_, {}, price_of, price_of)) {
        return false;
    }
    std::uint64_t cpus = 0;
    std::uint64_t gpus = 0;
    for (const auto& node : offered) {
        if (node.cpus == 0) return false;
        if (!std::ranges::binary_search(placement_->nodes, NodeId{node.node})) continue;
        cpus += node.cpus;
        gpus += node.gpus;
    }
    return cpus >= request.cpus && gpus >= request.gpus;
}

}  // namespace espalier::controller
