// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include "controller/slurm_job.hpp"

namespace espalier::controller {

// Replaces the name that was typed, if any, with that of the stack which the job is to have.
Result<void> admit_stack(esp_submission* submission, const Cluster& cluster, JobRecord& record);

// Describes its stack to a job that has just been given its nodes.
void export_stack(const SlurmJob& job);

}  // namespace espalier::controller
