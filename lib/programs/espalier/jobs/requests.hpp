// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

// What the command asks the controller to do.

#include <ctime>

#include "programs/espalier/jobs/job.hpp"
#include "programs/espalier/jobs/sbatch_options.hpp"

namespace espalier::cli {

struct Answer {
    std::string partition;
    std::string nodes;
    std::time_t start = 0;
};

struct Refusal {
    std::string cause;
    std::string espaliers_words = {};  // its own refusal, or a notice for a job that it let pass
    bool is_for_nodes = false;         // as opposed to a wrong account, say
};

// What `sbatch --test-only` would say. The job's spec has its implied figures.
tl::expected<Answer, Refusal> ask_controller(const TypedJob& job);

// An empty value takes the option away. Returns Slurm's error number, or 0.
int send_options(const JobName& job, const TypedOptions& options);

}  // namespace espalier::cli
