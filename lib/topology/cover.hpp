// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <optional>

#include "topology/demand.hpp"

namespace espalier::search {

// Any of `nodes` that meet the demand, whatever they cost. `nodes` have the most CPUs first.
std::optional<Nodes> cover(const Nodes& nodes, const Demand& demand);

// Drops the costliest nodes for as long as the rest meet the demand.
void trim(Nodes& nodes, const Demand& demand, const Pricing& price);

}  // namespace espalier::search
