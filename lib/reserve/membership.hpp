// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <string_view>

#include "reserve/plan.hpp"

namespace espalier {

// What selectors look at, in the partition being tried.
struct JobTraits {
    std::string_view partition;
    std::string_view qos;
    std::string_view account;
    std::uint32_t user = 0;
    std::vector<std::string> gres;  // the kinds that it asks for
    std::string_view named_pool;    // by --core-pool
};

// A pool's position in `pools:`; unset for an outsider.
using Membership = std::optional<std::size_t>;

// The pool that the job names, or else the first whose selectors it all matches. Fails with the
// cause if it names one that it cannot have.
tl::expected<Membership, std::string> find_membership(std::span<const PoolSpec> pools,
                                                      const PoolPlan& plan, const JobTraits& job);

}  // namespace espalier
