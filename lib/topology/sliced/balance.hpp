// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <functional>

#include "topology/sliced/slice_search.hpp"

namespace espalier::search {

// The best selection under one switch of a tree, balance aside; unset if the job does not fit.
using Unbalanced = std::function<std::optional<Selection>(const CandidateTree& tree)>;

// The searches that balancing draws on, for a demand of one count of nodes.
struct BalanceTerms {
    Demand demand;
    Pricing price;
    const Slices& slices;
    Unbalanced unbalanced;
    SliceSearch& exact;
};

// Among the selections with the switches of `best`, the cheapest of those whose narrowest leaf is
// widest.
Selection balanced(const Selection& best, SwitchId top, const CandidateTree& tree,
                   const BalanceTerms& terms);

}  // namespace espalier::search
