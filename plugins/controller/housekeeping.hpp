// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <cstdint>

// Slurm tells no plugin that a scheduling pass is over, that a job is back in the queue, or that
// a held job has arrived. So a thread takes the job write lock once its holder is done, gives such
// jobs their own fields back and makes their comments true.

namespace espalier::controller {

void tidy_job_soon(std::uint32_t id);

// For a submission, whose job does not exist yet.
void look_for_held_jobs_soon();

void stop_housekeeping();

}  // namespace espalier::controller
