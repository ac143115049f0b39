// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <functional>

#include "policy/policy.hpp"
#include "reserve/lending.hpp"
#include "reserve/particulars.hpp"
#include "reserve/queueing.hpp"
#include "topology/fabric.hpp"
#include "topology/idle_cluster.hpp"

namespace espalier {

// As in DefMemPerNode or DefMemPerCPU, of which only one can be set. Zero for neither.
struct MemorySetting {
    std::uint64_t mb = 0;
    bool per_cpu = false;
};

// What a job gets that does not say: the partition's own setting, or else the cluster's.
struct JobDefaults {
    MemorySetting memory = {};            // DefMemPerNode, DefMemPerCPU
    std::uint32_t cpus_per_gpu = 0;       // DefCpuPerGPU
    std::uint64_t memory_mb_per_gpu = 0;  // DefMemPerGPU
};

struct PartitionLimits {
    std::uint32_t min_nodes = 0;
    std::uint32_t max_nodes = unlimited;
    std::uint32_t max_cpus_per_node = unlimited;  // for all its jobs together
    std::uint32_t max_minutes = unlimited;        // MaxTime
    MemorySetting max_memory = {};  // MaxMemPerNode, MaxMemPerCPU: its own, or else the cluster's
};

// A partition's settings. Its nodes are in the Inventory.
struct Partition {
    enum class State { up, down, drain, inactive };

    std::size_t topology = 0;  // a position in ClusterFacts::topologies
    std::uint32_t priority_tier = 1;
    bool is_exclusive = false;    // OverSubscribe=EXCLUSIVE
    bool forces_sharing = false;  // OverSubscribe=FORCE
    // By its own SelectTypeParameters, or else the cluster's.
    bool counts_memory = true;
    bool allocates_sockets = false;
    bool gives_way = false;  // its PreemptMode, or else the cluster's, is CANCEL or REQUEUE

    // The controller leaves the rest to Slurm, and does not fill it in.
    bool prefers_least_loaded = false;  // LLN=YES, or CR_LLN here or for the cluster
    std::uint32_t jobs_per_core = 1;    // the count of OverSubscribe=YES or FORCE; 4 without one
    State state = State::up;
    PartitionLimits limits = {};
    JobDefaults defaults = {};
};

// Settings of slurm.conf that the controller leaves to Slurm, and so does not fill in. A forecast
// of Slurm's choice needs them.
struct SlurmRules {
    bool allocates_threads = false;     // CR_CPU: jobs may share a core
    bool one_task_per_core = false;     // CR_ONE_TASK_PER_CORE
    bool jobs_may_specialise = false;   // AllowSpecResourcesUsage
    bool topology_is_optional = false;  // TopologyParam=TopoOptional
    bool is_dragonfly = false;          // TopologyParam=Dragonfly
    bool packs_serial_at_end = false;   // SchedulerParameters=pack_serial_at_end
    bool needs_all_partitions = false;  // EnforcePartLimits=ALL: a job must suit each that it names
    std::map<std::string, std::uint32_t, std::less<>> licences = {};  // Licenses=, with the counts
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
    MemorySite memory = {};
    bool nodes_may_join = false;                // MaxNodeCount leaves room for dynamic nodes
    std::uint64_t min_priority_to_reserve = 0;  // bf_min_prio_reserve
    bool priorities_are_flat = false;           // priority/multifactor with no weights
    bool range_stays_light = false;             // as in SolverOptions; it depends on the release
    std::string preempt_type = {};
    decltype(Preemption::qos_preempts) qos_preempts = {};
    SlurmRules slurm = {};
};

Particulars particulars_of(const ClusterFacts& facts);
SchedulerSettings scheduler_settings_of(const ClusterFacts& facts);
Preemption preemption_of(const ClusterFacts& facts);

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
    const Preemption& preemption() const { return preemption_; }
    bool has_gpu_shares() const { return has_gpu_shares_; }
    bool has_loans() const { return has_loans_; }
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
    Preemption preemption_;
    bool has_gpu_shares_ = false;
    bool has_loans_ = false;
    std::vector<std::string> complaints_;
};

}  // namespace espalier
