// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include "mpi/environment.hpp"

// srun takes dozens of its options from SLURM_* and SRUN_*. The caller's are not meant for the step
// that carries the command, and that step's are not meant for an srun or mpirun in the command.

namespace espalier::rsh {

// At the local end, before srun.
void put_callers_variables_aside(Environment& environment);

// At the remote end, before the command.
void bring_callers_variables_back(Environment& environment);

}  // namespace espalier::rsh
