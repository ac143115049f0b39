// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <span>
#include <vector>

#include "topology/fabric.hpp"
#include "topology/slice.hpp"

namespace espalier {

// The child under which a node of `parent` counts. Where children share the node, it is the first.
SwitchId child_above(const Fabric& fabric, SwitchId parent, NodeId node);

// The nodes depth first, starting with `first` if that is one of them. Those under each switch,
// and so those of each slice, are consecutive. Nodes that no one switch is above keep their order.
std::vector<NodeId> tree_order(const Fabric& fabric, std::span<const NodeId> nodes, NodeId first);

struct PlacedSlice {
    Slice size;
    std::vector<NodeId> nodes;
    SwitchId top{};  // the lowest above them
};

// Cuts nodes that are in tree order into slices: each of the widest, followed by those within it.
// Empty if they do not make such slices, as after a job has shrunk.
std::vector<PlacedSlice> slices_in(const Fabric& fabric, std::span<const NodeId> order,
                                   std::span<const Slice> slices);

}  // namespace espalier
