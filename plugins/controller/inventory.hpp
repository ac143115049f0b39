// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include "reserve/particulars.hpp"
#include "reserve/queueing.hpp"
#include "slurm/handles.h"
#include "topology/idle_cluster.hpp"

// The controller's nodes and partitions as plain data.

namespace espalier::controller {

std::vector<NodeId> node_list(const esp_nodes* nodes);

// Its functions ask Slurm, and so need the controller's locks.
Inventory read_inventory();
Particulars read_particulars();

SchedulerSettings read_scheduler_settings();

// Unset for a number that is not in use.
std::optional<NodeSpec> read_node(NodeId id);

}  // namespace espalier::controller
