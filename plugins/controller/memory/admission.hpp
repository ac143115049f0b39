// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include "controller/site.hpp"
#include "job/record.hpp"

namespace espalier::controller {

MemorySite read_memory_site();

// Fills in its part of the record, or says why the job is refused.
Result<void> admit_memory(esp_submission* submission, const SiteState& site, JobRecord& record);

// For a job that has just been given its nodes.
void start_memory(esp_job* job, const SiteState& site, JobRecord& record);

// Instead, outside mode active: a requeued job or an array's next task has the last start's watch.
void start_unwatched(esp_job* job);

}  // namespace espalier::controller
