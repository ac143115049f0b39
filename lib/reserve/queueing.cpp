// SPDX-License-Identifier: GPL-2.0-or-later
#include "reserve/queueing.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace espalier {
namespace {

// Whether every job of the pool's partitions is confined to it, or to a pool before it.
bool owns_partitions(const PoolSpec& pool) {
    return pool.confine && !pool.on_request && pool.qos.empty() && pool.accounts.empty() &&
           pool.users.empty() && pool.gres.empty();
}

bool overlap(const std::vector<NodeId>& left, const std::vector<NodeId>& right) {
    return std::ranges::any_of(
        left, [&](NodeId node) { return std::ranges::binary_search(right, node); });
}

std::optional<std::size_t> first_kept_pool(std::span<const NodeId> nodes,
                                           std::span<const PoolSpec> pools, const PoolPlan& plan) {
    for (const auto node : nodes) {
        const auto* division = plan.division_of(node);
        if (division == nullptr) continue;
        for (const auto& share : division->shares) {
            if (!pools[share.pool].yields) return share.pool;
        }
    }
    return std::nullopt;
}

}  // namespace

Queueing check_queueing(std::span<const PoolSpec> pools, const Inventory& inventory,
                        const SchedulerSettings& settings) {
    std::map<std::string, std::string> owner;  // by partition
    for (const auto& pool : pools) {
        if (!owns_partitions(pool)) continue;
        for (const auto& name : pool.partitions) {
            if (inventory.partitions.contains(name)) owner.try_emplace(name, pool.name);
        }
    }

    Queueing queueing;
    for (const auto& pool : pools) {
        if (!owns_partitions(pool) || !pool.partitions.empty()) continue;
        queueing.advice.push_back(fmt::format(
            "pool {}: it has no selector, so every job is confined to it; say whose it "
            "is with partitions, qos, accounts, users or gres, or add 'on_request: true'",
            pool.name));
    }
    const bool low_jobs_hold_nothing = settings.min_priority_to_reserve > pool_job_priority;
    for (const auto& [name, pool] : owner) {
        const std::string* rival = nullptr;
        const auto tier = [&](const std::string& of) { return settings.priority_tiers.at(of); };
        for (const auto& [other, nodes] : inventory.partitions) {
            if (owner.contains(other) || tier(other) < tier(rival ? *rival : name)) continue;
            if (overlap(inventory.partitions.at(name), nodes)) rival = &other;
        }
        if (rival != nullptr) {
            queueing.advice.push_back(fmt::format(
                "pool {}: pending jobs of partition {} can delay its members; in slurm.conf give "
                "partition {} PriorityTier={}",
                pool, *rival, name, tier(*rival) + 1));
        } else if (low_jobs_hold_nothing) {
            queueing.separate_partitions.insert(name);
        }
    }
    if (!owner.empty() && !low_jobs_hold_nothing) {
        queueing.advice.push_back(
            fmt::format("pool {}: its pending members can delay other jobs; in slurm.conf add "
                        "bf_min_prio_reserve={} to SchedulerParameters",
                        owner.begin()->second, pool_job_priority + 1));
    }
    if (!owner.empty() && settings.priorities_are_flat) {
        queueing.advice.push_back(fmt::format(
            "pool {}: every job has priority 1, like its members, so no nodes are held for a large "
            "job; in slurm.conf set PriorityType=priority/basic, or a PriorityWeightAge",
            owner.begin()->second));
    }
    return queueing;
}

std::vector<std::string> check_exclusive_partitions(std::span<const PoolSpec> pools,
                                                    const PoolPlan& plan,
                                                    const Inventory& inventory,
                                                    const SchedulerSettings& settings) {
    std::vector<std::string> advice;
    for (const auto& name : settings.exclusive_partitions) {
        const auto found = inventory.partitions.find(name);
        if (found == inventory.partitions.end()) continue;
        const auto kept = first_kept_pool(found->second, pools, plan);
        if (!kept) continue;
        advice.push_back(fmt::format(
            "pool {}: Slurm starts jobs of partition {} only on idle nodes, so never beside its "
            "members; "
            "replace OverSubscribe=EXCLUSIVE by a rule under exclusive: in espalier.yaml",
            pools[*kept].name, name));
    }
    return advice;
}

}  // namespace espalier
