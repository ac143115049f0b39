// SPDX-License-Identifier: GPL-2.0-or-later
#include "schedule/timeline/forecast.hpp"

#include <algorithm>
#include <numeric>

namespace espalier {
namespace {

std::uint64_t sum_of_largest(std::span<const NodeForecast> nodes,
                             std::uint32_t NodeForecast::*resource, std::size_t count) {
    std::vector<std::uint32_t> amounts;
    amounts.reserve(nodes.size());
    for (const auto& node : nodes) amounts.push_back(node.*resource);
    const auto last = amounts.begin() + std::min(amounts.size(), count);
    std::nth_element(amounts.begin(), last, amounts.end(), std::greater{});
    return std::accumulate(amounts.begin(), last, std::uint64_t{0});
}

}  // namespace

std::vector<Candidate> candidates_of(std::span<const NodeForecast> nodes) {
    std::vector<Candidate> candidates;
    candidates.reserve(nodes.size());
    for (const auto& node : nodes) {
        if (node.is_of_use()) candidates.push_back(node.candidate);
    }
    return candidates;
}

bool drop_refused(std::vector<Candidate>& candidates, std::span<const NodeId> refused) {
    return std::erase_if(candidates, [&](const Candidate& node) {
               return !node.required && std::ranges::binary_search(refused, node.node);
           }) > 0;
}

bool drop_the_poorest(std::vector<Candidate>& candidates, std::span<const NodeId> refused) {
    // On a node that is partly in use, the free cores may be on the wrong sockets.
    const auto worth = [](const Candidate& node) { return std::pair(node.idle, node.cpus); };
    std::pair poorest(true, unlimited);
    std::pair richest(false, 0U);
    for (const auto& node : candidates) {
        if (node.required) continue;
        richest = std::max(richest, worth(node));
        if (std::ranges::binary_search(refused, node.node))
            poorest = std::min(poorest, worth(node));
    }
    if (poorest >= richest) return drop_refused(candidates, refused);
    std::erase_if(candidates,
                  [&](const Candidate& node) { return !node.required && worth(node) <= poorest; });
    return true;
}

bool may_suffice(std::span<const NodeForecast> nodes, const Wants& wants) {
    const auto& request = wants.request;
    const auto is_required = [](const NodeForecast& node) { return node.candidate.required; };
    return nodes.size() >= request.min_nodes &&
           std::ranges::count_if(nodes, is_required) >= wants.required_nodes &&
           sum_of_largest(nodes, &NodeForecast::most_cpus, wants.most_nodes) >= request.cpus &&
           (request.gpus == 0 ||
            sum_of_largest(nodes, &NodeForecast::most_gpus, wants.most_nodes) >= request.gpus);
}

}  // namespace espalier
