// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

// Every change to Slurm's job_record_t that outlasts one run of Slurm's job test. The caller holds
// the job write lock. docs/architecture.md lists who else reads each field.

#include "slurm/handles.h"

ESP_BEGIN_C

// An entry of spank_job_env. A null value removes it.
void esp_job_set_variable(esp_job* job, const char* name, const char* value);
void esp_job_set_comment(esp_job* job, const char* text);

// A variable that Slurm saves with the job, and gives to its script, salloc and srun with the
// nodes. Users cannot write these. A null value removes it.
void esp_job_export(esp_job* job, const char* name, const char* value);

// Not while the job runs or is completing: by these fields Slurm raises each node's counts of
// unshared jobs at the start, and lowers them at the end. `sharing` is as in esp_job_traits.
void esp_job_set_sharing(esp_job* job, uint16_t sharing);
void esp_job_set_exclusive(esp_job* job, bool exclusive);
void esp_job_set_core_spec(esp_job* job, const uint16_t* core_spec);

// For an exclusive job that ran as a shared one and is ending. If it is requeued, a federation
// copies it to the other clusters as soon as its epilog ends. Does nothing outside a federation.
void esp_job_tell_siblings_of_exclusiveness(esp_job* job);

// For a job that has got all of its nodes' memory. Its steps would otherwise be held to
// DefMemPerCPU.
void esp_job_drop_default_memory(esp_job* job);

// Leaves the priority plugin free to work it out again, unlike a priority that an operator sets.
void esp_job_set_priority(esp_job* job, uint32_t priority);

// select_nodes() holds a queued job as BadConstraints once the job test says that it can never run.
// This lifts such a hold, and no other.
void esp_job_try_again(esp_job* job, uint32_t priority);

ESP_END_C
