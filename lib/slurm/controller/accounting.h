// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

// What the controller knows of slurmdbd and of its jobs' rows there.

#include <time.h>

#include "slurm/handles.h"

ESP_BEGIN_C

typedef struct {
    bool stores_jobs;  // there is a slurmdbd, and the controller tells it of jobs
    const char* cluster;
    const char* slurm_conf;
} esp_storage;

// The caller holds a lock on the configuration, for as long as it uses the texts.
esp_storage esp_storage_read(void);

typedef struct {
    time_t submitted;  // as its present row has it
    time_t end;
    bool has_ended;  // and is not back in the queue
    bool has_run;    // since it was last queued
    bool has_id_of_array;
    uint32_t task;  // if so
} esp_job_row;

esp_job_row esp_job_row_read(const esp_job* job);

ESP_END_C
