// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include "job/options.hpp"
#include "schedule/fit.hpp"
#include "slurm/controller/submission.h"

// Slurm's jobs and submissions as plain data.

namespace espalier::controller {

// Only whose the job is, its GRES, and whether it takes all of a node. That is enough to tell its
// side of the pools, cheap enough for every test, and safe for a job that has ended.
JobSpec traits_of(const esp_job* job);

// The rest: the size of a queued job, with the defaults of the partition being tried.
JobSpec size_of(const esp_job* job);
JobSpec whole_spec_of(const esp_job* job);  // both

// It points into the submission.
Applicant applicant_of(esp_submission* submission);

// Those that are in the entries that `variable` names for them.
TypedOptions options_in(const esp_submission* submission,
                        std::string (*variable)(std::string_view));

}  // namespace espalier::controller
