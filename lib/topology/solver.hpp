// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "topology/fabric.hpp"
#include "topology/request.hpp"
#include "topology/slice.hpp"

namespace espalier {

struct SolverOptions {
    bool weights_first = true;       // leave out weights that the job fits without
    unsigned max_level = unlimited;  // the job's span
    bool level_only = false;         // any set on the lowest level will do

    // For a request that binds two or more of nodes, CPUs and GPUs. One that binds a single
    // one gets `single_demand_factor` times as many.
    std::uint64_t max_steps = 4'000'000;
    static constexpr std::uint64_t single_demand_factor = 100;

    // When a plain search gives way to one that prunes by cost. Both find the same cost.
    std::uint64_t plain_steps_per_cell = 30;

    // A node range grows only over the lowest weights at which its minimum fits.
    bool range_stays_light = false;

    // Only sets that can be split so are allowed.
    Slices slices = {};
    // After part 2 of the cost, the fewest nodes on any leaf used is as large as it can be.
    bool balance = false;
};

struct Placement {
    std::vector<NodeId> nodes;  // in order
    SwitchId top{};
    bool exact = true;  // false: a bound ended the search, and a better set may exist
};

// The set of candidates that meets the request and is least by
//   1. the level of the lowest switch above it,
//   2. the switches used on each level, from the top down,
//   3. the sum of each node's weight less the lowest among the candidates,
//   4. for an exclusive job, the spare GPUs and then the cores it takes,
//   5. the number of nodes.
// Ties go to the fewest idle GPUs on its nodes, and then to the tightest fit. Unset if no switch
// within the span can hold the job.
std::optional<Placement> place(const Fabric& fabric, std::span<const Candidate> candidates,
                               const Request& request, const SolverOptions& options = {});

}  // namespace espalier
