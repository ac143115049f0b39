// SPDX-License-Identifier: GPL-2.0-or-later
#include "controller/shortlist.hpp"

#include <algorithm>
#include <tuple>

#include "controller/offers.hpp"

namespace espalier::controller {
namespace {

auto terms_of(const esp_request& request) {
    return std::tie(request.min_nodes, request.max_nodes, request.wants_most_nodes,
                    request.wants_fewest_nodes, request.cpus, request.gpus, request.exclusive,
                    request.prefers_busy_nodes);
}

auto price_of(const Candidate& node) {
    return std::tuple(node.node, node.weight, node.tier, node.cores, node.spare_gpus);
}

bool is_as_foreseen(const esp_candidate& offered, const Candidate& foreseen) {
    return price_of(forecast_of(offered).candidate) == price_of(foreseen);
}

}  // namespace

Shortlist::Shortlist(const esp_request& request, std::span<const Candidate> foreseen,
                     Placement placement)
    : request_(request), placement_(std::move(placement)) {
    for (const auto node : placement_.nodes) {
        foreseen_.push_back(*std::ranges::lower_bound(foreseen, node, {}, &Candidate::node));
    }
    auto lightest = std::ranges::min(foreseen_, {}, &Candidate::weight);
    for (const auto& node : foreseen) {
        if (node.weight < lightest.weight && node.cpus > 0) lightest = node;
    }
    const auto at = std::ranges::lower_bound(foreseen_, lightest.node, {}, &Candidate::node);
    if (at == foreseen_.end() || at->node != lightest.node) foreseen_.insert(at, lightest);
    for (const auto& node : foreseen_) nodes_.push_back(node.node);
}

bool Shortlist::is_borne_out(const esp_request& request,
                             std::span<const esp_candidate> offered) const {
    if (terms_of(request) != terms_of(request_) ||
        !std::ranges::equal(offered, foreseen_, is_as_foreseen)) {
        return false;
    }
    std::uint64_t cpus = 0;
    std::uint64_t gpus = 0;
    for (const auto& node : offered) {
        if (node.cpus == 0) return false;
        if (!std::ranges::binary_search(placement_.nodes, NodeId{node.node})) continue;
        cpus += node.cpus;
        gpus += node.gpus;
    }
    return cpus >= request.cpus && gpus >= request.gpus;
}

}  // namespace espalier::controller
