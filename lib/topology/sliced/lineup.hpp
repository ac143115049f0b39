// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <optional>

#include "topology/sliced/branches.hpp"

// Quick ways to a set in slices, which do not look for the best.

namespace espalier::search {

// As few nodes as meet the demand: the cheapest, else those with the most CPUs or the most GPUs. If
// there is a set at all this finds one, unless both CPUs and GPUs are hard to come by.
std::optional<Nodes> quick_set(const Branches& branches, const Demand& demand,
                               const Pricing& price);

// Likewise, under as few of the largest switches of each level as will do.
std::optional<Nodes> quick_set_on_few_switches(Branches branches, const Demand& demand,
                                               const Pricing& price);

}  // namespace espalier::search
