// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include "job/slices.hpp"
#include "schedule/job_spec.hpp"
#include "topology/solver.hpp"

// Whether a job can be had in its slices, and the words if it cannot.

namespace espalier {

// As least_request(), with no more nodes than the job can give a task or a GPU each.
Request request_in_slices(const JobSpec& job);

// What can be told without a look at the nodes.
Result<void> check_slices(const Slices& slices, const JobSpec& job, const Fabric& fabric,
                          const LevelNames& names);

// A job that some nodes are to hold in slices.
struct SlicedJob {
    const Fabric& fabric;
    std::span<const Candidate> nodes;
    Request request;
    Slices slices;
    unsigned max_level = unlimited;
};

// Within its span; it need not have slices.
bool fits_in_slices(const SlicedJob& job);

// "the job needs 4 slices of 8:leaf, and there is room for 3". Unset if it fits, or would not
// without its slices either.
std::optional<std::string> lack_of_slices(const SlicedJob& job, const LevelNames& names);

// Fails with that, and with the nearest requests that would do. The nodes are idle ones.
Result<void> check_room_for_slices(const SlicedJob& job, const JobSpec& spec,
                                   const LevelNames& names);

}  // namespace espalier
