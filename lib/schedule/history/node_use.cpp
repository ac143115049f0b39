// SPDX-License-Identifier: GPL-2.0-or-later
#include "schedule/history/node_use.hpp"

#include <algorithm>

#include "schedule/history/tightest_leaf.hpp"

namespace espalier {

NodeUse::NodeUse(std::span<const Capacity> capacities)
    : capacities_(capacities), free_(capacities.size()), with_room_(capacities.size()) {
    for (std::uint32_t at = 0; at < capacities.size(); ++at)
        release({{{.node = NodeId{at}, .cpus = capacities[at].cpus, .gpus = capacities[at].gpus}}});
}

std::vector<Part> NodeUse::parts_on(std::span<const NodeId> nodes, const Need& need,
                                    std::uint32_t cpus) const {
    std::vector<Part> parts;
    parts.reserve(nodes.size());
    for (const auto node : nodes) {
        const auto& all = capacities_[index_of(node)];
        const auto share = cpus / need.nodes + (parts.size() < cpus % need.nodes ? 1 : 0);
        parts.push_back(
            {.node = node,
             .cpus = need.is_whole ? all.cpus : std::clamp(share, 1U, need.cpus_per_node),
             .gpus = need.gpus_per_node});
    }
    return parts;
}

void NodeUse::change(std::span<const Part> parts, int sign) {
    for (const auto& [node, cpus, gpus] : parts) {
        auto& free = free_[index_of(node)];
        free.cpus += sign * static_cast<std::int32_t>(cpus);
        free.gpus += sign * static_cast<std::int32_t>(gpus);
        with_room_.put(node, free.cpus > 0);
    }
}

std::optional<Placement> NodeUse::place(const Need& need, const NodeSet& offered,
                                        const Fabric& fabric, const SolverOptions& options) const {
    std::vector<Candidate> candidates;
    candidates.reserve(with_room_.count_shared(offered));
    with_room_.for_each_shared(offered, [&](NodeId node) {
        if (!suits(node, need)) return;
        const auto cpus = static_cast<std::uint32_t>(free_[index_of(node)].cpus);
        const auto gpus = static_cast<std::uint32_t>(free_[index_of(node)].gpus);
        candidates.push_back({.node = node,
                              .cpus = need.is_whole ? cpus : need.cpus_per_node,
                              .weight = capacities_[index_of(node)].weight,
                              .cores = cpus,
                              .spare_gpus = gpus - need.gpus_per_node,
                              .free_cpus = cpus,
                              .idle = is_idle(node),
                              .idle_gpus = gpus});
    });
    if (candidates.size() < need.nodes) return std::nullopt;
    const Request request{.min_nodes = need.nodes,
                          .max_nodes = need.nodes,
                          .cpus = need.cpus,
                          .exclusive = need.is_whole,
                          .uses_gpus = need.gpus_per_node > 0};
    return espalier::place(fabric, on_tightest_leaf(candidates, fabric, request), request, options);
}

}  // namespace espalier
