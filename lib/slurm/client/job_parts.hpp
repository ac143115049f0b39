// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <cstdint>

#include "base/error.hpp"

namespace espalier {

// A job, or one component of a heterogeneous job.
struct JobPart {
    std::uint32_t job = 0;
    bool out_of_memory = false;
    std::uint32_t nodes = 0;
    std::string comment;
    std::uint32_t restarts = 0;
    bool is_pending = false;
    bool has_ended = false;
    std::string node_list;
    std::string script_node;  // empty unless it is a batch job
};

// Asks the controller. A heterogeneous job's leader stands for all its components. A job that
// the controller has forgotten has no parts.
Result<std::vector<JobPart>> read_job_parts(std::uint32_t job);

}  // namespace espalier
