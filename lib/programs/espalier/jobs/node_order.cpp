// SPDX-License-Identifier: GPL-2.0-or-later
#include "programs/espalier/jobs/node_order.hpp"

#include <algorithm>

#include "programs/espalier/hostlist.hpp"
#include "schedule/terms.hpp"
#include "topology/tree_order.hpp"

namespace espalier::cli {

std::vector<NodeId> in_tree_order(const Scene& scene, std::string_view partition,
                                  std::span<const NodeId> nodes, std::string_view script_node) {
    if (nodes.empty()) return {};
    std::vector<NodeId> sorted(nodes.begin(), nodes.end());
    std::ranges::sort(sorted);
    const auto named = std::ranges::find_if(
        sorted, [&](NodeId node) { return scene.name_of(node) == script_node; });
    return tree_order(scene.cluster->fabric_in(partition), sorted,
                      named != sorted.end() ? *named : sorted.front());
}

std::string hostlist_in_order(const Scene& scene, std::span<const NodeId> nodes) {
    Names names;
    for (const auto node : nodes) names.push_back(scene.name_of(node));
    return compress_hostlist(names);
}

std::optional<std::string> rank_order_of(const Scene& scene, const JobRecord& record,
                                         std::string_view partition, std::span<const NodeId> nodes,
                                         std::string_view script_node) {
    if (!scene.cluster->is_active() ||
        Terms(*scene.cluster, record, partition).rank_order() != RankOrder::tree) {
        return std::nullopt;
    }
    return hostlist_in_order(scene, in_tree_order(scene, partition, nodes, script_node));
}

}  // namespace espalier::cli
