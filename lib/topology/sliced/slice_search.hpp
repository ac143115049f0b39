// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include "topology/sliced/count_search.hpp"
#include "topology/subtree_search.hpp"

namespace espalier::search {

// Not the caller's bound, since whether a job fits must not depend on who asks.
inline constexpr std::uint64_t steps_to_find_any_slices = 8'000'000;

// Some optional nodes under `top` that meet the demand in slices; unset if there are none. It takes
// steps only where the nodes that are rich in CPUs are poor in GPUs.
std::optional<Nodes> any_in_slices(SwitchId top, const CandidateTree& tree, const Demand& demand,
                                   const Slices& slices, StepCounter& steps);

// As SubtreeSearch, for a job with slices.
class SliceSearch {
public:
    SliceSearch(const Demand& demand, const Pricing& price, const SolverOptions& options);

    // The demand must fit under `top`.
    std::optional<Selection> best_under(SwitchId top, const CandidateTree& tree);

    // With at least so many on each leaf that is used. The result has the required nodes too.
    Found cheapest_in(const Branches& branches, const CandidateTree& tree,
                      std::int64_t least_on_leaf);

private:
    Demand demand_;
    Pricing price_;
    const Slices& slices_;
    StepCounter steps_;        // where CPUs or GPUs are hard to come by
    StepCounter last_resort_;  // more, where they are not
    StepCounter steps_to_fit_{steps_to_find_any_slices};
};

}  // namespace espalier::search
