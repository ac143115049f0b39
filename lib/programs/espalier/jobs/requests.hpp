// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

// What the command asks the controller to do.

#include <ctime>

#include "programs/espalier/jobs/job.hpp"

namespace espalier::cli {

struct Answer {
    std::string nodes;
    std::time_t start = 0;
};

// What `sbatch --test-only` would say. Fails with the controller's refusal.
Result<Answer> ask_controller(const JobShape& job);

// An empty value takes the option away. Returns Slurm's error number, or 0.
int send_options(const JobName& job, const std::map<std::string, std::string>& options);

}  // namespace espalier::cli
