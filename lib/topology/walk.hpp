// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include "topology/candidate_tree.hpp"

namespace espalier::search {

// The most that a job may ask for. Twice this still fits an int32_t, so sums of gains cannot
// overflow.
inline constexpr std::int32_t max_gain = (1 << 29) - 1;

// A demand as the search sees it: one resource to gain, and others that it must keep track of. A
// path's gain is how much of that one resource its nodes have.
struct Goal {
    enum class Resource { nodes, cpus, gpus };

    Resource resource = Resource::nodes;
    std::int32_t gain = 0;
    std::uint32_t gpus = 0;  // wanted beside a gain of CPUs
    bool counts_nodes = false;
    std::int32_t min_nodes = 0;  // both 0 unless counts_nodes
    std::int32_t max_nodes = 0;

    bool single() const { return gpus == 0 && !counts_nodes; }
};

// Either the choice to enter a switch or pass it by, or the choice of how many to take from a
// run: nodes of one leaf that cost the same, of which the first are the most useful.
struct Junction {
    static constexpr std::uint32_t must_enter = 0;

    unsigned level = 0;                  // 0 for a run
    std::uint32_t end = 0;               // the junction after the switch's last
    std::uint32_t skip_to = must_enter;  // where passing the switch by leads
    Cost cost;                           // of entering, or of each node
    Nodes nodes;
    std::vector<std::int32_t> gains;  // of taking 0, 1, 2, ... nodes
    std::uint32_t gpus = 0;           // of each node, if the goal tracks them

    bool is_run() const { return level == 0; }
};

// A subtree in depth-first order. Each set of its nodes is a path from the first junction to the
// end.
using Walk = std::vector<Junction>;

Walk walk_below(SwitchId top, const CandidateTree& tree, const Goal& goal, const Pricing& price);

std::int32_t gain_of(const Candidate& node, const Goal& goal);

}  // namespace espalier::search
