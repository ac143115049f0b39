// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include "programs/espalier/jobs/job.hpp"

namespace espalier::cli {

struct EndedJob {
    std::string name;
    std::uint32_t state = 0;
    std::string nodes;
    std::uint64_t memory = 0;  // as in pn_min_memory
    // Slurm does not pass SystemComment on to accounting, so this is all that is left of a kill.
    std::vector<std::pair<std::string, std::string>> killed_steps = {};  // each with its nodes
};

// Its last run, from slurmdbd. Unset if that has no such job, or hides it from the caller.
Result<std::optional<EndedJob>> load_ended_job(const JobName& name);

}  // namespace espalier::cli
