// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <memory>

#include "schedule/cluster.hpp"

namespace espalier::controller {

// Null until the controller has read its configuration. It is replaced whole and never changed, so
// a thread may go on using the one that it has.
std::shared_ptr<const Cluster> current_cluster();
std::uint64_t cluster_generation() noexcept;  // changes whenever that is replaced

// Reads the policy and the cluster again. False, with the cause logged, if the controller must not
// start.
bool reload_policy();

// Lays the same policy over nodes or partitions that may have changed.
void refresh_cluster();

// Does that if a node has changed switches, or has registered with cores for its GPUs; Slurm tells
// no plugin of either. Neither changes which pools a node has, so the caches stay true.
void follow_moved_nodes();
// Likewise for the sockets of GPUs, on which no refusal depends. It needs the node write lock.
void follow_registered_gpus();

}  // namespace espalier::controller
