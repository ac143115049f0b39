// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

// The controller's side of the memory watch.

#include "slurm/handles.h"

ESP_BEGIN_C

// Slurm has no call that sets SystemComment. A node sends its facts in an update of the job,
// in this entry of spank_job_env, which Slurm itself does not read there.
#define ESP_MEMORY_FACTS "ESPALIER_MEMORY"

// For job_modify. True if the update holds such facts, which are dropped unless SlurmdUser sent
// them.
bool esp_take_memory_facts(void* changes, void* job, uint32_t user);

// What the controller library does with them. Does not throw.
void esp_on_memory_facts(esp_job* job, const char* text);

typedef struct {
    bool proctrack_cgroup;
    bool task_cgroup;
    bool constrains_ram;
    bool contains_jobs;
} esp_memory_settings;

esp_memory_settings esp_memory_settings_read(void);

ESP_END_C
