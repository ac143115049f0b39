// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include "topology/candidate_tree.hpp"
#include "topology/slice.hpp"

// A set of nodes can be split into slices just when each of the largest switches within a slice's
// level has a multiple of that slice. So slices become a rule on how many nodes each switch gives.

namespace espalier::search {

// A switch that has candidates.
struct Branch {
    SwitchId id{};
    unsigned level = 1;
    std::int64_t unit = 1;                   // it gives a multiple of this
    std::vector<std::size_t> children = {};  // positions in Branches; all have the same unit
    Nodes nodes = {};                        // of a leaf, the required among them
    std::int64_t least = 0;                  // that a leaf must give
};

// A subtree, children before their parents. Where switches overlap, a node is under the one that
// child_above() names.
using Branches = std::vector<Branch>;

Branches branches_below(SwitchId top, const CandidateTree& tree, const Slices& slices);

// Searches in branches count the required nodes too, unlike the tree's.
Demand with_required(Demand demand, const CandidateTree& tree);
Nodes without_required(Nodes nodes);

// How many of `nodes` each branch gives.
std::vector<std::int64_t> counts_in(const Branches& branches, Nodes nodes);

// As Selection::switches, from those counts.
std::vector<std::uint32_t> switches_used(const Branches& branches,
                                         std::span<const std::int64_t> counts);

inline std::int64_t rounded_up(std::int64_t count, std::int64_t unit) {
    return (count + unit - 1) / unit * unit;
}

}  // namespace espalier::search
