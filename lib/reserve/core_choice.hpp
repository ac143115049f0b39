// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <span>

#include "reserve/layout.hpp"

namespace espalier {

// Takes `count` of the cores that are `free`, of which there must be enough. It leaves the fewest
// domains split between free and other cores, the largest domains counting first; then it touches
// the fewest; then it takes the highest numbers. With `devices`, each group of cores that they are
// near gives its part, in proportion to its devices.
std::vector<std::uint32_t> choose_cores(const Domain& machine, std::vector<bool> free,
                                        std::uint32_t count, std::span<const CoreRange> devices);

}  // namespace espalier
