// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <string>
#include <string_view>

#include "topology/solver.hpp"

namespace espalier::test {

struct Cluster {
    Fabric fabric;
    std::vector<Candidate> candidates;
};

// A number is one node's free cores, of 8; [] is a leaf and () a higher switch. One root joins
// them. Switches are named s0, s1, ... as they close.
Cluster cluster_from(std::string_view drawing);

// The drawing, with a dot for each node that the placement leaves; "no fit" if there is none.
std::string draw(std::string_view drawing, const std::optional<Placement>& placement);

}  // namespace espalier::test
