// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <span>
#include <vector>

#include "topology/fabric.hpp"

namespace espalier {

// The child under which a node of `parent` counts. Where children share the node, it is the first.
SwitchId child_above(const Fabric& fabric, SwitchId parent, NodeId node);

// The nodes depth first, starting with `first` if that is one of them. Those under each switch,
// and so those of each slice, are consecutive. Nodes that no one switch is above keep their order.
std::vector<NodeId> tree_order(const Fabric& fabric, std::span<const NodeId> nodes, NodeId first);

}  // namespace espalier
