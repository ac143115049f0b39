// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include "topology/subtree_search.hpp"

namespace espalier::search {

// Orders the selections under different switches of one level. The least is the best.
struct Score {
    std::vector<std::uint32_t> switches;
    std::int64_t imbalance = 0;  // Selection::narrowest_leaf, negated
    Cost cost;
    std::size_t idle_nodes = 0;  // counted only for a job that fits one leaf
    // Under the switch and each above it. The job goes where least is free, so that large free
    // subtrees stay whole.
    std::vector<std::uint64_t> room;
    SwitchId top{};

    auto operator<=>(const Score&) const = default;
};

Score score_of(const Selection& selection, SwitchId top, const CandidateTree& tree,
               const Pricing& price);

// No selection under `top` that meets the demand scores less than this.
Score least_score(SwitchId top, const CandidateTree& tree, const Demand& demand,
                  const Pricing& price);

}  // namespace espalier::search
