// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

// Why a job of the running cluster waits.

#include "programs/espalier/jobs/job.hpp"
#include "programs/espalier/jobs/obstacles.hpp"

namespace espalier::cli {

struct PendingJob {
    std::vector<Obstacle> obstacles = {};
    Result<Prediction> best_now = {};  // without its span
    // Whether it has room, licences and leave under its limits; holds, dependencies, its begin time
    // and the queue do not count. Unset where there is a doubt.
    std::optional<bool> fits_now = {};
    std::string doubt = {};
    std::string sooner = {};
};

// Slurm's own.
std::string reason_of(const Job& job);

// The scene has all its load. `name` is the job's id as the user typed it.
PendingJob assess_pending(const Scene& scene, const Job& job, const std::string& name,
                          const job_info_msg_t& all_jobs);

}  // namespace espalier::cli
