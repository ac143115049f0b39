// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include "programs/espalier/jobs/job.hpp"

namespace espalier::cli {

using KilledSteps = std::vector<std::pair<std::string, std::string>>;  // each with its nodes

struct EndedJob {
    std::string name;
    std::uint32_t state = 0;
    std::string nodes;
    std::uint64_t memory = 0;  // as in pn_min_memory
    std::string comment;       // SystemComment, which is stored under `accounting: true`
    // Without that, this is all that is left of a kill.
    KilledSteps killed_steps = {};
};

// Its last run, from slurmdbd. Unset if that has no such job, or hides it from the caller.
Result<std::optional<EndedJob>> load_ended_job(const JobName& name);

}  // namespace espalier::cli
