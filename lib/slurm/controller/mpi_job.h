// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

// What MPI stacks and --whole-nodes=fill need of a job in the controller.

#include "slurm/handles.h"

ESP_BEGIN_C

typedef struct {
    uint32_t cores;
    uint32_t cpus;  // those that its tasks may use
} esp_node_cpus;

// For a job that has its nodes: `nodes` has room for one for each. Returns how many it filled.
size_t esp_job_cpus_by_node(const esp_job* job, esp_node_cpus* nodes, size_t room);

// Its -c, or 0 if it gave none.
uint32_t esp_job_cpus_per_task(const esp_job* job);

// Asks for a core for each task of its -n, unless it says itself what a task takes.
void esp_submission_count_cores(esp_submission* submission);

// --prefer, which Slurm tries in place of --constraint; "" if there is none.
const char* esp_submission_preference(const esp_submission* submission);
void esp_submission_set_preference(esp_submission* submission, const char* features);
void esp_submission_set_constraint(esp_submission* submission, const char* features);

// The names, joined by commas, of the partitions in which it may start; "" if it has none.
const char* esp_submission_partition_names(const esp_submission* submission);

ESP_END_C
