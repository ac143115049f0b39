// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include "base/error.hpp"
#include "mpi/environment.hpp"
#include "spank/spank_api.hpp"

// A job's MPI stack in its commands.

namespace espalier::spank {

// At submission, for each component: the controller opens no user's file.
Result<void> pass_selector_on(spank_t spank);

// Does nothing if the job has no stack, or the environment has it already.
void apply_stack(Environment& environment);

// For the job's script, or salloc's command.
void apply_stack_to_new_job(Environment& environment);

// In an srun within a job, after the options of each component.
void prepare_step_for_stack();

// In srun, once the controller has answered.
Result<void> launch_with_stack();

}  // namespace espalier::spank
