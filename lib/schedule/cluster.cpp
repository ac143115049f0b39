// SPDX-License-Identifier: GPL-2.0-or-later
#include "schedule/cluster.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

namespace espalier {

Particulars particulars_of(const ClusterFacts& facts) {
    Particulars particulars;
    particulars.gpu_cores = facts.gpu_cores;
    particulars.nodes_may_join = facts.nodes_may_join;
    for (const auto& [name, partition] : facts.partitions) {
        if (!partition.counts_memory) particulars.partitions_without_memory.insert(name);
        if (partition.allocates_sockets) particulars.partitions_by_socket.insert(name);
    }
    return particulars;
}

SchedulerSettings scheduler_settings_of(const ClusterFacts& facts) {
    SchedulerSettings settings{.priority_tiers = {},
                               .min_priority_to_reserve = facts.min_priority_to_reserve,
                               .priorities_are_flat = facts.priorities_are_flat};
    for (const auto& [name, partition] : facts.partitions) {
        settings.priority_tiers[name] = partition.priority_tier;
        if (partition.is_exclusive) settings.exclusive_partitions.insert(name);
    }
    return settings;
}

Preemption preemption_of(const ClusterFacts& facts) {
    using enum Preemption::By;
    Preemption preemption{.by = facts.preempt_type.ends_with("partition_prio") ? partition
                                : facts.preempt_type.ends_with("qos")          ? qos
                                                                               : nothing,
                          .qos_preempts = facts.qos_preempts};
    for (const auto& [name, settings] : facts.partitions) {
        preemption.priority_tiers[name] = settings.priority_tier;
        if (!settings.gives_way) preemption.spared_partitions.insert(name);
    }
    return preemption;
}

Cluster::Cluster(ClusterFacts known, Policy in_force)
    : facts(std::move(known)), policy(std::move(in_force)) {
    build_fabrics();
    lay_out_pools();
}

void Cluster::build_fabrics() {
    std::vector<SwitchSpec> one_leaf{{.name = "the cluster", .nodes = {}, .children = {}}};
    std::set<std::pair<std::uint32_t, std::uint32_t>> sizes;
    for (std::uint32_t number = 0; number < inventory().nodes.size(); ++number) {
        const auto node = facts.node(NodeId{number});
        if (!node) continue;
        one_leaf[0].nodes.push_back(node->id);
        sizes.emplace(node->cpus, node->gpus);
    }
    has_mixed_nodes_ = sizes.size() > 1;
    for (const auto& topology : facts.topologies) {
        auto fabric = Fabric::build(topology.switches);
        if (!fabric) {
            complaints_.push_back(
                fmt::format("topology.conf: {}; until then Slurm places all jobs", fabric.error()));
        }
        fabrics_.push_back(std::move(fabric).value_or(Fabric{}));
    }
    if (std::ranges::any_of(facts.topologies, &Topology::is_flat))
        flat_ = Fabric::build(one_leaf).value_or(Fabric{});
}

void Cluster::lay_out_pools() {
    PoolFindings findings;
    plan_ = plan_pools(policy.pools, inventory(), particulars_of(facts), findings);
    for (const auto& [name, nodes] : inventory().partitions) {
        std::set<const Division*> divisions;
        for (const auto node : nodes) divisions.insert(plan_.division_of(node));
        divisions.erase(nullptr);
        divisions_[name].assign(divisions.begin(), divisions.end());
    }
    preemption_ = preemption_of(facts);
    add_pools(preemption_, policy.pools, plan_, inventory());
    has_gpu_shares_ = std::ranges::any_of(policy.pools, &PoolSpec::is_per_gpu);
    has_loans_ =
        std::ranges::any_of(policy.pools, [](auto& pool) { return pool.lend.has_value(); });
    auto loans = check_lending(policy.pools, plan_, inventory(), preemption_);
    auto unused = find_pools_without_members(policy.pools, plan_);
    for (const auto* problems :
         {&findings.problems, &findings.warnings, &unused, &loans.unbounded, &loans.warnings}) {
        for (const auto& [line, message] : *problems)
            complaints_.push_back(fmt::format("espalier.yaml:{}: {}", line, message));
    }
    const auto settings = scheduler_settings_of(facts);
    queueing_ = check_queueing(policy.pools, inventory(), settings);
    std::ranges::copy(queueing_.advice, std::back_inserter(complaints_));
    std::ranges::move(check_exclusive_partitions(policy.pools, plan_, inventory(), settings),
                      std::back_inserter(complaints_));
}

const Partition& Cluster::partition(std::string_view name) const {
    static const Partition unknown;
    const auto found = facts.partitions.find(name);
    return found != facts.partitions.end() ? found->second : unknown;
}

std::span<const NodeId> Cluster::nodes_in(std::string_view partition) const {
    const auto found = inventory().partitions.find(std::string(partition));
    if (found == inventory().partitions.end()) return {};
    return found->second;
}

std::span<const Division* const> Cluster::divisions_in(std::string_view partition) const {
    const auto found = divisions_.find(partition);
    if (found == divisions_.end()) return {};
    return found->second;
}

const Fabric& Cluster::fabric_in(std::string_view name) const {
    const auto topology = partition(name).topology;
    return topology < fabrics_.size() ? fabrics_[topology] : none_;
}

const Fabric& Cluster::deepest_fabric(std::span<const std::string> partitions) const {
    const Fabric* deepest = &none_;
    const auto weigh = [&](const Fabric& each) {
        if (each.depth() > deepest->depth()) deepest = &each;
    };
    for (const auto& name : partitions) weigh(fabric_in(name));
    if (partitions.empty()) std::ranges::for_each(fabrics_, weigh);
    return *deepest;
}

const Fabric& Cluster::flat_fabric_in(std::string_view name) const {
    const auto topology = partition(name).topology;
    return topology < fabrics_.size() && facts.topologies[topology].is_flat ? flat_ : none_;
}

}  // namespace espalier
