// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include "base/error.hpp"
#include "reserve/particulars.hpp"
#include "reserve/view.hpp"
#include "topology/idle_cluster.hpp"

// Whether pools and --among leave a job room on an idle cluster, and the words if they do not.

namespace espalier {

struct Restriction {
    std::span<const PoolSpec> pools;
    const PoolPlan* plan = nullptr;
    Side side;
    bool own_core_spec = false;                // the nodes' specialised cores may be the job's
    const std::vector<bool>* among = nullptr;  // by NodeId
    const std::map<NodeId, GpuCores>* gpu_cores = nullptr;  // for a job that has no right to them
};

// The nodes that are left to the job, each with the CPUs and the memory of its side.
std::vector<NodeSpec> restricted(std::span<const NodeSpec> nodes, const Restriction& restriction);

std::vector<Candidate> idle_candidates(std::span<const NodeSpec> nodes, const NodeNeeds& needs);

// Whatever their switches.
bool could_hold(std::span<const NodeSpec> nodes, const NodeNeeds& needs, const Request& request);

// "in pool a", "beside pool b and on the nodes of --among"
std::string describe(const Restriction& restriction, std::span<const NodeSpec> nodes);

// The first pool that would keep cores on one of the nodes that the job may get.
std::optional<std::size_t> pool_beside(std::span<const NodeSpec> nodes,
                                       const Restriction& restriction);

// Fails if the nodes could hold the job, but not under the restriction.
Result<void> check_pool_fit(std::span<const NodeSpec> nodes, const NodeNeeds& needs,
                            const Request& request, const Restriction& restriction);

}  // namespace espalier
