// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

// How the job_submit plugin reaches the private library.

#include "slurm/handles.h"

ESP_BEGIN_C

// Returns Slurm's status, and logs the remedy if the select shadow is not in force.
ESP_EXPORT int espalier_attach_job_submit(void);

ESP_EXPORT int espalier_job_submit(void* description, char** message);
ESP_EXPORT int espalier_job_modify(void* changes, void* job, uint32_t user);

ESP_END_C
