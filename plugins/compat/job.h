// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

// A job that the controller holds. Whoever changes one holds the job write lock.

#include "compat/handles.h"

ESP_BEGIN_C

uint32_t esp_job_id(const esp_job* job);
bool esp_job_is_pending(const esp_job* job);
const esp_nodes* esp_job_nodes(const esp_job* job);

// The one being tried, for a job that names several.
const esp_partition* esp_job_partition(const esp_job* job);

// Null where there is none; a null value removes it.
const char* esp_job_variable(const esp_job* job, const char* name);
void esp_job_set_variable(esp_job* job, const char* name, const char* value);
const char* esp_job_comment(const esp_job* job);
void esp_job_set_comment(esp_job* job, const char* text);

// The job or the site has asked Slurm for a particular way of choosing nodes.
bool esp_job_layout_is_dictated(const esp_job* job, bool has_span);

// The most leaves that --switches allows now, or 0 for any. Starts its clock, as Slurm would.
uint32_t esp_job_leaf_limit(esp_job* job);

ESP_END_C
