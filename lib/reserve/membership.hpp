// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <bitset>
#include <string_view>

#include "reserve/plan.hpp"

namespace espalier {

// What selectors look at, in the partition being tried.
struct JobTraits {
    std::string_view partition;
    std::string_view qos;
    std::string_view account;
    std::uint32_t user = 0;
    std::vector<std::string> gres;  // what it asks for: "gpu:a100", "nic"
    std::string_view named_pool;    // by --core-pool
};

// A pool's position in `pools:`; unset for an outsider.
using Membership = std::optional<std::size_t>;

inline constexpr std::size_t max_pools = 256;
using PoolSet = std::bitset<max_pools>;  // by position

// The pool that the job names, or else the first whose selectors it all matches. Fails with the
// cause if it names one that it cannot have.
tl::expected<Membership, std::string> find_membership(std::span<const PoolSpec> pools,
                                                      const PoolPlan& plan, const JobTraits& job);

// The pools for each GPU whose selectors the job matches. It may get GPUs of several, and has the
// share of each.
PoolSet gpu_pools_of(std::span<const PoolSpec> pools, const PoolPlan& plan, const JobTraits& job);

// Of the pools that no job joins by their selectors, or that found no GPU left.
std::vector<PoolProblem> find_pools_without_members(std::span<const PoolSpec> pools,
                                                    const PoolPlan& plan);

}  // namespace espalier
