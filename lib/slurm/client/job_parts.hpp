// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <cstdint>

#include "base/error.hpp"

namespace espalier {

// A job, or one component of a heterogeneous job.
struct JobPart {
    bool out_of_memory = false;
    std::uint32_t nodes = 0;
    std::string comment;
};

// Asks the controller. A heterogeneous job's leader stands for all its components.
Result<std::vector<JobPart>> read_job_parts(std::uint32_t job);

}  // namespace espalier
