// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

// The controller's side of the memory watch.

#include "slurm/handles.h"

ESP_BEGIN_C

// Slurm has no call that sets SystemComment. A node sends its facts in an update of the job,
// in this entry of spank_job_env, which Slurm itself does not read there.
#define ESP_MEMORY_FACTS "ESPALIER_MEMORY"

// Beside it: how often the job had restarted when the run began that the facts are of.
#define ESP_MEMORY_RESTARTS "ESPALIER_MEMORY_RESTARTS"

// For job_modify. True if the update holds such facts, which are dropped unless SlurmdUser sent
// them of the job's present run.
bool esp_take_memory_facts(void* changes, void* job, uint32_t user);

// What the controller library does with them. Does not throw.
void esp_on_memory_facts(esp_job* job, const char* text);

typedef struct {
    uint32_t restarts;
    bool all_memory;
    uint64_t mb_per_cpu;  // these two only if the user asked in that way
    uint64_t mb_per_gpu;
    uint64_t most_mb_per_node;  // 0: any
    bool several_tasks;         // on some node
} esp_memory_run;

// Of a job that has just been given its nodes.
esp_memory_run esp_memory_run_read(const esp_job* job);

typedef struct {
    bool proctrack_cgroup;
    bool task_cgroup;
    bool constrains_ram;
    bool contains_jobs;
} esp_memory_settings;

esp_memory_settings esp_memory_settings_read(void);

ESP_END_C
