// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include "controller/slurm_job.hpp"

namespace espalier::controller {

// Answers Slurm's question about a job under the policy, and returns whether the job fits.
bool test_job(esp_job_test* test, SlurmJob& job);

}  // namespace espalier::controller
