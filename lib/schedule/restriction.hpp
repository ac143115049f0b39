// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <memory>

#include "schedule/gpu_demand.hpp"
#include "schedule/terms.hpp"

// What pools and its own options leave a job of each node.

namespace espalier {

struct NodeChoice {
    std::vector<bool> nodes;  // by NodeId
    std::string words;        // "on the nodes of --among"
};

// The nodes that a job's options let it have; null for all.
using AllowedNodes = std::shared_ptr<const NodeChoice>;

// Fails if they cannot be read or leave no node, for a job that is being submitted.
Result<AllowedNodes> check_allowed_nodes(const Cluster& cluster, const JobRecord& record);

// The same for queued jobs, which are tested again and again. What cannot be read matches no node.
class AllowedNodesCache {
public:
    // Always of the same cluster.
    AllowedNodes of(const Cluster& cluster, const JobRecord& record);

private:
    std::map<std::string, AllowedNodes> by_options_;
};

struct Restriction {
    std::span<const PoolSpec> pools;
    const PoolPlan* plan = nullptr;
    Side side;
    bool own_core_spec = false;  // the nodes' specialised cores may be the job's
    AllowedNodes allowed = nullptr;
    const std::map<NodeId, GpuCores>* gpu_cores = nullptr;  // for a job that has no right to them
    GpuDemand gpus = {};  // empty unless the shares that it gets depend on its GPUs

    bool allows(NodeId node) const {
        return !allowed ||
               (index_of(node) < allowed->nodes.size() && allowed->nodes[index_of(node)]);
    }
};

Restriction restriction_of(const Terms& terms, const JobSpec& job, Membership pool, Claim claim,
                           AllowedNodes allowed);
// With what pools may lend the job.
Restriction with_loans(Restriction restriction, const Terms& terms, const JobSpec& job);

// False if the job sees every node of its partition as Slurm has it.
bool hides_anything(const Terms& terms, const Restriction& restriction);

// The first `limit` of the partition's nodes that the job's --nodelist and --exclude leave it.
std::vector<NodeSpec> nodes_for(const Terms& terms, const JobSpec& job,
                                std::size_t limit = SIZE_MAX);

// The nodes that are left to the job, each with the CPUs and the memory of its side, and of as many
// GPUs as it may get there.
std::vector<NodeSpec> restricted(std::span<const NodeSpec> nodes, const Restriction& restriction);

// "in pool a", "beside pool b and on the nodes of --among"
std::string describe(const Restriction& restriction, std::span<const NodeSpec> nodes);

// The first pool that would keep cores on one of the nodes that the job may get.
std::optional<std::size_t> pool_beside(std::span<const NodeSpec> nodes,
                                       const Restriction& restriction);

// Whether a job of this side, if it were exclusive, could get a node of the partition and leave
// cores on it to a pool.
bool would_leave_cores(const Terms& terms, Side side);

}  // namespace espalier
