// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <optional>

#include "topology/sliced/branches.hpp"

// The exact search in slices: for each branch, from the leaves up, the best way to give each count
// of nodes.

namespace espalier::search {

struct CountGoal {
    Demand demand;
    std::optional<Pricing> price;    // unset: any set will do
    std::int64_t least_on_leaf = 1;  // of those that give any
};

struct Found {
    std::optional<Nodes> nodes = {};
    bool is_complete = true;  // false: the steps ran out, and there may be a set all the same
};

// The set that meets the demand, and is least by its switches on each level and then by its price.
Found cheapest_set(const Branches& branches, const CandidateTree& tree, const CountGoal& goal,
                   StepCounter& steps);

}  // namespace espalier::search
