// SPDX-License-Identifier: GPL-2.0-or-later
#include "reserve/lending.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/text.hpp"
#include "reserve/pool_scope.hpp"

namespace espalier {
namespace {

bool allows(const std::vector<std::string>& selector, std::string_view name) {
    return selector.empty() || std::ranges::count(selector, name) > 0;
}

std::uint32_t tier_of(std::string_view partition, const Preemption& preemption) {
    const auto found = preemption.priority_tiers.find(partition);
    return found != preemption.priority_tiers.end() ? found->second : 0;
}

// Those in which members may be, but for any that `lend` names.
std::vector<std::string> members_partitions(const PoolSpec& pool, const Lending& lend,
                                            const Preemption& preemption) {
    if (!pool.partitions.empty()) return pool.partitions;
    const auto found = preemption.partitions_by_pool.find(pool.name);
    if (found == preemption.partitions_by_pool.end()) return {};
    auto names = found->second;
    std::erase_if(names, [&](auto& name) { return std::ranges::count(lend.partitions, name) > 0; });
    return names;
}

// A pool that names no QOS or partitions may have members in any. With a max_time they must be sure
// of it, so all have to preempt; without one, any that does makes a loan worth while.
bool members_preempt(const PoolSpec& pool, const Lending& lend, const Borrower& job,
                     const Preemption& preemption) {
    if (preemption.by == Preemption::By::qos) {
        const auto preempts = [&](std::string_view qos) {
            return !preemption.qos_preempts || preemption.qos_preempts(qos, job.qos);
        };
        if (pool.qos.empty()) return !lend.max_time && preempts("");
        return std::ranges::all_of(pool.qos, preempts);
    }
    if (preemption.by == Preemption::By::nothing ||
        preemption.spared_partitions.contains(job.partition)) {
        return false;
    }
    const auto is_above = [&, own = tier_of(job.partition, preemption)](std::string_view name) {
        return tier_of(name, preemption) > own;
    };
    const auto names = members_partitions(pool, lend, preemption);
    return std::ranges::any_of(names, is_above) &&
           ((pool.partitions.empty() && !lend.max_time) || std::ranges::all_of(names, is_above));
}

// Those that have a node with a share of the pool.
std::vector<std::string> partitions_on(std::size_t pool, const PoolPlan& plan,
                                       const Inventory& inventory) {
    const auto has_share = [&](NodeId node) {
        const auto* division = plan.division_of(node);
        return division != nullptr && std::ranges::count(division->shares, pool, &Share::pool) > 0;
    };
    std::vector<std::string> names;
    for (const auto& [name, nodes] : inventory.partitions) {
        if (std::ranges::any_of(nodes, has_share)) names.push_back(name);
    }
    return names;
}

// Empty if every member can preempt the borrowers of that partition.
std::string helpless_members(const PoolSpec& pool, const Lending& lend,
                             const std::string& partition, const Preemption& preemption) {
    if (preemption.by == Preemption::By::qos) {
        return !pool.qos.empty()
                   ? ""
                   : "members of a QOS that does not preempt borrowers may wait long; "
                     "name the members' 'qos', or add 'max_time'";
    }
    for (const auto& name : members_partitions(pool, lend, preemption)) {
        if (tier_of(name, preemption) > tier_of(partition, preemption)) continue;
        return fmt::format(
            "members in partition {} cannot preempt borrowers in {}, and may wait long; name the "
            "members' 'partitions', or add 'max_time'",
            printable(name), printable(partition));
    }
    return "";
}

void check_unlimited(const PoolSpec& pool, const Lending& lend, std::vector<std::string> partitions,
                     const Preemption& preemption, LendingFindings& findings) {
    const auto gives_way = [&](const std::string& name) {
        return members_preempt(pool, lend, {.partition = name, .qos = "", .time_limit = {}},
                               preemption);
    };
    std::erase_if(partitions, [&](auto& name) { return !allows(lend.partitions, name); });
    // With no partition named, it is enough that the jobs of some can be preempted.
    if (lend.partitions.empty() && std::ranges::any_of(partitions, gives_way))
        std::erase_if(partitions, std::not_fn(gives_way));
    if (const auto spared = std::ranges::find_if_not(partitions, gives_way);
        spared != partitions.end()) {
        return complain(
            pool, "lend",
            fmt::format("a loan to partition {} would have no bound, since members cannot preempt "
                        "its jobs; add 'max_time', or give it PreemptMode=REQUEUE and a lower "
                        "PriorityTier under PreemptType=preempt/partition_prio",
                        printable(*spared)),
            findings.unbounded);
    }
    for (const auto& name : partitions) {
        if (const auto advice = helpless_members(pool, lend, name, preemption); !advice.empty())
            return complain(pool, "lend", advice, findings.warnings);
    }
}

}  // namespace

bool is_named_by(const Lending& lend, std::string_view partition, std::string_view qos) {
    return allows(lend.partitions, partition) && allows(lend.qos, qos);
}

bool may_borrow(const PoolSpec& pool, const Borrower& job, const Preemption& preemption) {
    if (!pool.lend || !is_named_by(*pool.lend, job.partition, job.qos)) return false;
    const auto& max_time = pool.lend->max_time;
    return (max_time && job.time_limit && *job.time_limit <= *max_time) ||
           members_preempt(pool, *pool.lend, job, preemption);
}

void add_pools(Preemption& preemption, std::span<const PoolSpec> pools, const PoolPlan& plan,
               const Inventory& inventory) {
    for (std::size_t at = 0; at < pools.size(); ++at) {
        if (pools[at].lend)
            preemption.partitions_by_pool[pools[at].name] = partitions_on(at, plan, inventory);
    }
}

LendingFindings check_lending(std::span<const PoolSpec> pools, const PoolPlan& plan,
                              const Inventory& inventory, Preemption preemption) {
    LendingFindings findings;
    preemption.qos_preempts = {};  // the QOS may change at any time
    add_pools(preemption, pools, plan, inventory);
    for (const auto& pool : pools) {
        if (!pool.lend || pool.lend->max_time) continue;
        check_unlimited(pool, *pool.lend, preemption.partitions_by_pool[pool.name], preemption,
                        findings);
    }
    return findings;
}

}  // namespace espalier
