// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include "enforce/surroundings.hpp"

namespace espalier::spank {

// Asks the controller. A heterogeneous job's leader stands for all its components.
Result<enforce::JobState> read_job_state(std::uint32_t job);

}  // namespace espalier::spank
