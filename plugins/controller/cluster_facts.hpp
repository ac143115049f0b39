// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include "schedule/cluster.hpp"
#include "slurm/handles.h"

// The controller's nodes, partitions and switches as plain data.

namespace espalier::controller {

std::vector<NodeId> node_list(const esp_nodes* nodes);

// Its functions ask Slurm, and so need the controller's locks.
ClusterFacts read_cluster_facts(const std::filesystem::path& policy_folder, MemorySite memory);

// Only while the configuration is being read: 22.05 clears cgroup.conf's values to read them again,
// outside the controller's locks.
MemorySite read_memory_site();

}  // namespace espalier::controller
