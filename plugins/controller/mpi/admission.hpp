// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include "controller/site.hpp"
#include "job/record.hpp"

namespace espalier::controller {

// Fills in its part of the record, or says why the job is refused.
Result<void> admit_mpi(esp_submission* submission, const SiteState& site, JobRecord& record);

// For a job that has just been given its nodes.
void start_mpi(esp_job* job, const SiteState& site, JobRecord& record);

}  // namespace espalier::controller
