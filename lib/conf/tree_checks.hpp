// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include "conf/topology_conf.hpp"

namespace espalier {

// Adds the findings about how the switches hang together.
void check_tree(TopologyFile& file, const ReaderSupport& support);

// The switches that no other lists, if none of them is above every node; else nothing.
Names tops_without_root(std::span<const SwitchSpec> switches, std::size_t node_count);

// "3 nodes (n[1-3])", cut short if long.
std::string describe_nodes(std::span<const std::string> names, const ReaderSupport& support);

}  // namespace espalier
