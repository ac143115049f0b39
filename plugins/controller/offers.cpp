// SPDX-License-Identifier: GPL-2.0-or-later
#include "controller/offers.hpp"

#include <algorithm>
#include <numeric>

namespace espalier::controller {

Request request_of(const esp_request& asked) {
    const auto count = asked.wants_most_nodes     ? Request::Count::most
                       : asked.wants_fewest_nodes ? Request::Count::fewest
                                                  : Request::Count::cheapest;
    return {.min_nodes = asked.min_nodes,
            .max_nodes = asked.max_nodes,
            .count = count,
            .cpus = asked.cpus,
            .gpus = asked.gpus,
            .exclusive = asked.exclusive};
}

std::vector<Candidate> candidates_of(std::span<const esp_candidate> offered) {
    std::vector<Candidate> candidates;
    candidates.reserve(offered.size());
    for (const auto& node : offered) {
        if (node.cpus == 0 && !node.required) continue;
        candidates.push_back(
            {.node = NodeId{node.node},
             .cpus = node.cpus,
             .gpus = node.gpus,
             .required = node.required,
             .tier = (node.must_boot ? 2U : 0U) + (node.outside_reservation ? 1U : 0U),
             .weight = node.weight,
             .cores = node.cores,
             .spare_gpus = node.spare_gpus,
             .free_cpus = node.free_cpus,
             .idle = node.idle});
    }
    return candidates;
}

bool may_suffice(std::span<const esp_candidate> nodes, const esp_request& request) {
    std::vector<std::uint64_t> cpus;
    cpus.reserve(nodes.size());
    for (const auto& node : nodes) cpus.push_back(node.most_cpus);
    const auto last = cpus.begin() + std::min<std::size_t>(cpus.size(), request.most_nodes);
    std::nth_element(cpus.begin(), last, cpus.end(), std::greater{});
    return nodes.size() >= request.min_nodes &&
           std::accumulate(cpus.begin(), last, std::uint64_t{0}) >= request.cpus;
}

}  // namespace espalier::controller
