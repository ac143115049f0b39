// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include "topology/solver.hpp"

namespace espalier {

// The solver prices every leaf that could hold a job, which on an empty cluster is most of a
// replay's time. Where all candidates cost the same, only its tie-breaks tell leaves apart, and
// sums find the winner. This returns that leaf's candidates, or in any other case all of them. A
// test holds it to the solver's own choice. The candidates are in order, and the request is for a
// fixed number of nodes.
std::span<const Candidate> on_tightest_leaf(std::span<Candidate> candidates, const Fabric& fabric,
                                            const Request& request);

}  // namespace espalier
