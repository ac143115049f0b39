// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

// Every change to a job's record that outlasts one run of Slurm's job test. The caller holds the
// job write lock. docs/architecture.md lists who else reads each field.

#include "slurm/handles.h"

ESP_BEGIN_C

// A null value removes it.
void esp_job_set_variable(esp_job* job, const char* name, const char* value);
void esp_job_set_comment(esp_job* job, const char* text);

// Not while the job runs or is completing: Slurm counts by these fields at the start, and counts
// back at the end. `sharing` is a value of esp_job_traits.
void esp_job_set_sharing(esp_job* job, uint16_t sharing);
void esp_job_set_exclusive(esp_job* job, bool exclusive);
void esp_job_set_core_spec(esp_job* job, const uint16_t* core_spec);

// For an exclusive job that ran as a shared one and is ending. If it is requeued, a federation
// copies it to the other clusters as soon as its epilog ends. Does nothing outside a federation.
void esp_job_tell_siblings_of_exclusiveness(esp_job* job);

// Steps would otherwise be held to the site's default for each CPU.
void esp_job_drop_default_memory(esp_job* job);

// As one that Slurm may work out again, not as an operator's.
void esp_job_set_priority(esp_job* job, uint32_t priority);

// Slurm holds a queued job once it is told that the job can never run. This lifts such a hold,
// and no other.
void esp_job_try_again(esp_job* job, uint32_t priority);

ESP_END_C
