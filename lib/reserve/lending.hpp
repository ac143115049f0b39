// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <set>

#include "reserve/membership.hpp"

// Which jobs may borrow what a pool leaves idle. A member must get it back soon: so a borrower
// ends within the pool's max_time, or a member can preempt it.

namespace espalier {

struct Preemption {
    enum class By { nothing, partition, qos };

    By by = By::nothing;
    std::map<std::string, std::uint32_t, std::less<>> priority_tiers = {};  // by partition
    // Those whose PreemptMode is not CANCEL or REQUEUE. A job that is suspended keeps its memory.
    std::set<std::string, std::less<>> spared_partitions = {};
    // Whether a job of the first QOS, or of any if that is empty, cancels or requeues one of the
    // second. Unset where that cannot be known; it then counts as so.
    std::function<bool(std::string_view, std::string_view)> qos_preempts = {};
    // For each pool that lends, by its name: the partitions on its nodes.
    std::map<std::string, std::vector<std::string>> partitions_by_pool = {};
};

// Fills in the last of those.
void add_pools(Preemption& preemption, std::span<const PoolSpec> pools, const PoolPlan& plan,
               const Inventory& inventory);

struct Borrower {
    std::string_view partition;
    std::string_view qos;
    std::optional<std::chrono::seconds> time_limit;  // unset if it has none
};

// By the selectors of `lend` alone.
bool is_named_by(const Lending& lend, std::string_view partition, std::string_view qos);

bool may_borrow(const PoolSpec& pool, const Borrower& job, const Preemption& preemption);

struct LendingFindings {
    std::vector<PoolProblem> unbounded;  // no job could ever borrow
    std::vector<PoolProblem> warnings;
};

LendingFindings check_lending(std::span<const PoolSpec> pools, const PoolPlan& plan,
                              const Inventory& inventory, Preemption preemption);

}  // namespace espalier
