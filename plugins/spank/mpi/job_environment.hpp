// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include "base/error.hpp"
#include "mpi/environment.hpp"
#include "spank/spank_api.hpp"

namespace espalier::spank {

// In slurmstepd: of the task that is about to start.
Result<void> change_task_environment(spank_t spank, const EnvironmentChange& change);

}  // namespace espalier::spank
