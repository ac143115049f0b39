// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include "job/record.hpp"
#include "programs/espalier/scene.hpp"

namespace espalier::cli {

// From the script's node on. Where that is not known, Slurm would take the first.
std::vector<NodeId> in_tree_order(const Scene& scene, std::string_view partition,
                                  std::span<const NodeId> nodes, std::string_view script_node);

std::string hostlist_in_order(const Scene& scene, std::span<const NodeId> nodes);

// The ESPALIER_NODES of such a job; unset if its ranks are in Slurm's order.
std::optional<std::string> rank_order_of(const Scene& scene, const JobRecord& record,
                                         std::string_view partition, std::span<const NodeId> nodes,
                                         std::string_view script_node = "");

}  // namespace espalier::cli
