// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <optional>

#include "topology/solver.hpp"
#include "topology/walk.hpp"

namespace espalier::search {

// The optional nodes chosen below one switch.
struct Selection {
    Nodes nodes;
    std::vector<std::uint32_t> switches;  // used on each level below it, from the top down
    bool exact = true;
    std::int64_t narrowest_leaf = 0;  // the fewest nodes on any; counted only for --balance
};

// Searches switch after switch for one job, within one bound on steps.
class SubtreeSearch {
public:
    SubtreeSearch(const Demand& demand, const Pricing& price, const SolverOptions& options);

    // The demand must fit under `top`. Unset if it needs more switches than `rival`.
    std::optional<Selection> best_under(SwitchId top, const CandidateTree& tree,
                                        const Selection* rival);

private:
    std::optional<Selection> search(SwitchId top, const CandidateTree& tree, const Goal& goal,
                                    const Selection* rival);

    Demand demand_;
    Pricing price_;
    std::uint64_t plain_steps_per_cell_;
    StepCounter steps_;        // for the parts of the search that may end inexact
    StepCounter last_resort_;  // far more, for the parts that are meant to be exact
};

}  // namespace espalier::search
