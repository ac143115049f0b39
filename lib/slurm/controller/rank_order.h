// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

// What the order of a job's ranks needs in the controller, once the job has its nodes.

#include "slurm/handles.h"

ESP_BEGIN_C

// Its place in a heterogeneous job; 0 for any other job.
uint32_t esp_job_component(const esp_job* job);

// The node that Slurm is about to pick for its script: the first, or one that suits --batch.
uint32_t esp_job_script_node(const esp_job* job);

// In the order given. The caller frees it.
char* esp_hostlist_write(const uint32_t* numbers, size_t count);

ESP_END_C
