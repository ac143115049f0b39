// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

// A job as it is submitted, before Slurm has checked it or filled in defaults.

#include "slurm/handles.h"

ESP_BEGIN_C

// Zero or "" where the job does not say.
typedef struct {
    uint32_t user;
    uint32_t min_nodes;
    uint32_t max_nodes;
    uint32_t cpus;
    uint32_t tasks;
    uint32_t tasks_per_node;
    uint32_t cpus_per_task;
    uint32_t cpus_per_node;
    uint32_t threads_per_core;
    uint32_t sockets_per_node;
    uint32_t tasks_per_socket;
    uint32_t tasks_per_gpu;
    uint32_t segment;
    uint32_t minutes;  // its time limit; INFINITE for none
    bool binds_gpus;
    bool contiguous;
    bool overcommit;
    bool exclusive;
    bool specialises_cores;
    uint16_t core_spec;
    bool memory_is_default;
    bool all_memory;
    uint64_t memory_mb;  // only where Slurm counts memory
    uint64_t memory_mb_per_cpu;
    uint32_t charged_threads;  // as in NodeNeeds, if the job is exclusive
    const char* constraint;
    const char* gres_per_job;
    const char* gres_per_node;
    const char* gres_per_socket;
    const char* gres_per_task;
    const esp_nodes* required;
    const esp_nodes* excluded;
    // The rest counts only for a job that asks for GPUs. The job's own lists may be null.
    const char* cpus_per_gres;
    const char* memory_per_gres;
    uint32_t default_cpus_per_gpu;
    uint64_t default_memory_mb_per_gpu;
} esp_submitted_job;

// A pending job that has a partition, as if it were submitted again.
esp_submission* esp_submission_like(const esp_job* job);
void esp_submission_free(esp_submission* submission);

// With the partition's defaults, if it is not null.
esp_submitted_job esp_submission_read(esp_submission* submission, const esp_partition* partition);

typedef struct {
    const char* qos;  // from 24.11 a job may give several, joined by commas
    const char* account;
} esp_accounting;

// With the user's defaults. The texts last until the next call.
esp_accounting esp_submission_accounting(esp_submission* submission,
                                         const esp_partition* partition);

void esp_submission_set_exclusive(esp_submission* submission, bool exclusive);
bool esp_submission_is_held(const esp_submission* submission);

// The partitions it asks for. None if Slurm has yet to settle them, or will refuse them itself.
size_t esp_submission_partitions(esp_submission* submission, const esp_partition* const** list);

bool esp_submission_choice_is_dictated(const esp_submission* submission,
                                       const esp_partition* partition, bool has_span);

const char* esp_submission_variable(const esp_submission* submission, const char* name);
void esp_submission_set_variable(esp_submission* submission, const char* name, const char* value);

// From the environment that its script is to have. Null for salloc and srun, which send none.
const char* esp_submission_script_variable(const esp_submission* submission, const char* name);

// Adds a line to what the user is told.
void esp_submission_tell(esp_submission* submission, const char* line);

ESP_END_C
