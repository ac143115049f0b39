// SPDX-License-Identifier: GPL-2.0-or-later
#include "topology/tree_order.hpp"

#include <algorithm>
#include <utility>

namespace espalier {
namespace {

// The switches below `top` on the way down to a node.
std::vector<SwitchId> path_to(const Fabric& fabric, SwitchId top, NodeId node) {
    std::vector<SwitchId> path;
    while (!fabric[top].children.empty()) path.push_back(top = child_above(fabric, top, node));
    return path;
}

}  // namespace

SwitchId child_above(const Fabric& fabric, SwitchId parent, NodeId node) {
    return *std::ranges::find_first_of(fabric[parent].children, fabric.above(node));
}

std::vector<NodeId> tree_order(const Fabric& fabric, std::span<const NodeId> nodes, NodeId first) {
    const auto footprint = fabric.footprint(nodes);
    const auto way_to = [&](NodeId node) {
        return footprint ? path_to(fabric, footprint->top, node) : std::vector<SwitchId>{};
    };
    const auto to_first =
        std::ranges::count(nodes, first) > 0 ? way_to(first) : std::vector<SwitchId>{};

    // On each level, the way to the first node sorts before all others.
    std::vector<std::pair<std::vector<std::size_t>, NodeId>> keyed;
    keyed.reserve(nodes.size());
    for (const auto node : nodes) {
        std::vector<std::size_t> key;
        for (const auto id : way_to(node))
            key.push_back(std::ranges::count(to_first, id) > 0 ? 0 : index_of(id) + 1);
        key.push_back(node == first ? 0 : 1);
        keyed.emplace_back(std::move(key), node);
    }
    std::ranges::stable_sort(
        keyed, {}, [](const auto& entry) -> auto& { return entry.first; });

    std::vector<NodeId> order;
    order.reserve(keyed.size());
    for (const auto& [key, node] : keyed) order.push_back(node);
    return order;
}

std::vector<PlacedSlice> slices_in(const Fabric& fabric, std::span<const NodeId> order,
                                   std::span<const Slice> slices) {
    std::vector<PlacedSlice> placed;
    if (slices.empty() || order.size() % slices.front().nodes != 0) return placed;
    for (std::size_t first = 0; first < order.size(); ++first) {
        for (const auto& size : slices) {
            if (first % size.nodes != 0) continue;
            const auto some = order.subspan(first, size.nodes);
            std::vector nodes(some.begin(), some.end());
            std::ranges::sort(nodes);
            const auto footprint = fabric.footprint(nodes);
            if (!footprint || footprint->level > size.level) return {};
            placed.push_back({.size = size, .nodes = std::move(nodes), .top = footprint->top});
        }
    }
    return placed;
}

}  // namespace espalier
