// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <tl/expected.hpp>

#include "schedule/timeline/fit_search.hpp"

// When a job that does not fit now can start, and whom it would have to preempt.

namespace espalier {

// Slurm does not test a job after each end of another, but after each window of time. The windows
// begin at half a minute and grow, so its start may be hours later than need be.
struct LookAhead {
    bool tests_present = true;
    bool waits = true;  // for jobs to end, beyond those that it preempts or counts as ended
    std::optional<std::time_t> from = {};   // jobs that end before it count as ended
    std::optional<std::time_t> until = {};  // jobs that end after it are not waited for
    std::time_t window_growth = 0;          // 0: each window is twice the last
    bool plans_for_end_of_window = true;    // else its start may be any that the job fits at
};

enum class NoPlan {
    hopeless,
    unsure,  // only Slurm's own test can tell
};

struct Plan {
    std::size_t step = 0;
    unsigned max_level = unlimited;
    // Where Slurm would have stopped looking. Unset if the job waits for no other's end.
    std::optional<std::size_t> end_of_window = {};
};

// The earliest start on the level that the job could have at the end of Slurm's window. So it is
// neither later than Slurm's start, nor higher in the tree than the best choice at that time. Where
// Slurm may plan for less than the window, it is the earliest start on any level.
tl::expected<Plan, NoPlan> plan_start(FitSearch& search, const LookAhead& look_ahead);

// Slurm takes jobs in its order of preemption until the new one fits. This is how many it would
// have to take at least.
tl::expected<std::size_t, NoPlan> count_to_preempt(FitSearch& search);

}  // namespace espalier
