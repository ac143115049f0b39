// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include "mpi/environment.hpp"

// --whole-nodes=fill in the job's commands.

namespace espalier::spank {

// For the job's script, or salloc's command.
void apply_fill(Environment& environment);

// In srun, before it reads the environment, where it would take the job's SLURM_NTASKS for the
// step's own -n.
void hide_fill_from_options();

// In srun, after the options of each component.
void fill_step();

}  // namespace espalier::spank
