// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <functional>

#include "policy/policy.hpp"
#include "reserve/particulars.hpp"
#include "reserve/queueing.hpp"
#include "topology/fabric.hpp"
#include "topology/idle_cluster.hpp"

namespace espalier {

// A partition's settings. Its nodes are in the Inventory.
struct Partition {
    std::size_t topology = 0;  // a position in ClusterFacts::topologies
    std::uint32_t priority_tier = 1;
    bool is_exclusive = false;    // OverSubscribe=EXCLUSIVE
    bool forces_sharing = false;  // OverSubscribe=FORCE
    // By its own SelectTypeParameters, or else the cluster's.
    bool counts_memory = true;
    bool allocates_sockets = false;
};

struct Topology {
    std::vector<SwitchSpec> switches = {};  // none unless it is a tree
    bool is_flat = false;                   // neither a tree nor of another kind, such as blocks
};

// What Slurm knows of a cluster, from the controller's tables, its answers or its files.
struct ClusterFacts {
    Inventory inventory = {};
    // A function, since scontrol changes a node's features, weight and GRES without telling any
    // plugin. Unset for a number that is not in use.
    std::function<std::optional<NodeSpec>(NodeId)> node = {};
    std::map<std::string, Partition, std::less<>> partitions = {};
    std::vector<Topology> topologies = {};  // the cluster's default first
    std::map<NodeId, GpuCores> gpu_cores = {};
    bool nodes_may_join = false;                // MaxNodeCount leaves room for dynamic nodes
    std::uint64_t min_priority_to_reserve = 0;  // bf_min_prio_reserve
    bool priorities_are_flat = false;           // priority/multifactor with no weights
    bool range_stays_light = false;             // as in SolverOptions; it depends on the release
};

Particulars particulars_of(const ClusterFacts& facts);
SchedulerSettings scheduler_settings_of(const ClusterFacts& facts);

// A cluster under a policy: all that a decision about a job rests on, but for what runs on it.
class Cluster {
public:
    Cluster(ClusterFacts known, Policy in_force);
    Cluster(const Cluster&) = delete;  // it points into itself
    Cluster& operator=(const Cluster&) = delete;

    const ClusterFacts facts;
    const Policy policy;

    const Inventory& inventory() const { return facts.inventory; }
    const PoolPlan& plan() const { return plan_; }
    const Queueing& queueing() const { return queueing_; }
    bool is_active() const { return policy.mode == Mode::active; }
    bool has_mixed_nodes() const { return has_mixed_nodes_; }

    // What is wrong with the topology or the pools, as lines for the log.
    const std::vector<std::string>& complaints() const { return complaints_; }

    // An unknown name has the default settings, and no nodes.
    const Partition& partition(std::string_view name) const;
    std::span<const NodeId> nodes_in(std::string_view partition) const;
    std::span<const Division* const> divisions_in(std::string_view partition) const;

    // Empty where the partition's topology is no tree.
    const Fabric& fabric_in(std::string_view partition) const;
    // The tree with the most levels among those of the partitions, or with none given, of all.
    const Fabric& deepest_fabric(std::span<const std::string> partitions) const;
    // All nodes on one leaf, so that the solver can find the least waste where there is no tree.
    // Empty for a topology of another kind.
    const Fabric& flat_fabric_in(std::string_view partition) const;

private:
    void build_fabrics();
    void lay_out_pools();

    std::vector<Fabric> fabrics_;  // by topology
    Fabric flat_;
    Fabric none_;
    bool has_mixed_nodes_ = false;
    PoolPlan plan_;
    std::map<std::string, std::vector<const Division*>, std::less<>> divisions_;  // by partition
    Queueing queueing_;
    std::vector<std::string> complaints_;
};

}  // namespace espalier
