// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <optional>

#include "topology/corridor.hpp"

namespace espalier::search {

// Every path that reaches the goal, below a switch of `top_level`. Unset if a bound is passed.
std::optional<Corridor> open_corridor(const Walk& walk, const Goal& goal, unsigned top_level,
                                      StepCounter& steps);

// The paths of `wide` with the fewest switches of `level`. Unset if a bound is passed.
std::optional<Corridor> settle_level(const Walk& walk, const Goal& goal, const Corridor& wide,
                                     unsigned level, StepCounter& steps);

}  // namespace espalier::search
