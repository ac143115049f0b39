// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <set>

#include "reserve/plan.hpp"

// A pending job blocks every partition that shares its nodes. A pool's own partition escapes that,
// both ways, if it is on a higher tier and its jobs have too low a priority to hold nodes back.

namespace espalier {

inline constexpr std::uint32_t pool_job_priority = 1;

struct SchedulerSettings {
    std::map<std::string, std::uint32_t> priority_tiers;  // by partition
    std::uint64_t min_priority_to_reserve = 0;            // bf_min_prio_reserve
    bool priorities_are_flat = false;  // priority/multifactor with no weights: all are 1
    std::set<std::string> exclusive_partitions = {};  // OverSubscribe=EXCLUSIVE
};

struct Queueing {
    // Partitions that hold only a pool's members and have the settings: their jobs get
    // pool_job_priority at the moment that they fail to start. Without the settings that would do
    // nothing.
    std::set<std::string, std::less<>> separate_partitions;
    std::vector<std::string> advice;  // one line for each missing setting
};

Queueing check_queueing(std::span<const PoolSpec> pools, const Inventory& inventory,
                        const SchedulerSettings& settings);

// One line for each partition whose jobs would wait for a pool's members to leave.
std::vector<std::string> check_exclusive_partitions(std::span<const PoolSpec> pools,
                                                    const PoolPlan& plan,
                                                    const Inventory& inventory,
                                                    const SchedulerSettings& settings);

}  // namespace espalier
