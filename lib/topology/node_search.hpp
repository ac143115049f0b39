// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <optional>

#include "topology/corridor.hpp"

namespace espalier::search {

// A path: how many nodes it takes at each junction of the walk.
using Takes = std::vector<std::int32_t>;

// The cheapest path through the corridor. Unset if the bound on steps is passed. A plain search
// gets `steps_per_cell` before one that prunes by cost takes over.
std::optional<Takes> cheapest_path(const Walk& walk, const Goal& goal, const Corridor& corridor,
                                   StepCounter& steps, std::uint64_t steps_per_cell);

// Some path through the corridor, found at once.
Takes any_path(const Walk& walk, const Goal& goal, const Corridor& corridor);

// The path's nodes, each swapped for the smallest of its run that still reaches the goal, so
// that the larger ones stay free.
Nodes tightest_nodes(const Walk& walk, const Goal& goal, const Takes& takes);

}  // namespace espalier::search
