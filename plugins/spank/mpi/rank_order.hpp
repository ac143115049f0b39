// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include "mpi/environment.hpp"
#include "spank/spank_api.hpp"

// --rank-order=tree in the job's commands. srun renumbers the tasks of its step. An mpirun finds
// its hosts in that order, and the step that starts its daemons is numbered as it expects.

namespace espalier::spank {

// In sbatch and salloc, before they read their options.
void set_steps_distribution_aside();

// For the job's script, or salloc's command.
void apply_order_to_new_job(Environment& environment);

// In an srun within a job, before it reads the environment.
void hide_order_from_options();

// In srun, after the options of each component.
void prepare_step_for_order();

// In srun, once the controller has answered and the PMI type is settled.
void launch_in_order(spank_t spank);

// In slurmstepd, before a task of any step but the batch script's.
void apply_order_to_task(Environment& environment, bool is_sallocs_shell);

}  // namespace espalier::spank
