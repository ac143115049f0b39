// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

// The GPUs of nodes and jobs, by the numbers that Slurm gives them when a node registers. All of
// this needs a read lock on the nodes.

#include "slurm/handles.h"

ESP_BEGIN_C

typedef struct {
    const char* type;
    uint32_t first_core;  // of its sockets; both 0 if it is near them all
    uint32_t end_core;
} esp_gpu;

// Returns how many it filled, or 0 if the node has not registered or has more than `room`.
size_t esp_node_gpu_list(uint32_t number, esp_gpu* gpus, size_t room);

// What that says of all nodes at one time, by which to notice a change. Slurm tells no plugin.
typedef struct esp_gpu_snapshot esp_gpu_snapshot;
esp_gpu_snapshot* esp_gpus_take_snapshot(void);
void esp_gpus_free_snapshot(esp_gpu_snapshot* snapshot);
bool esp_gpus_have_changed(esp_gpu_snapshot* since);  // under the write lock

// Of one type, on the `host`th node of a running job. Sets have a bit for each of the first 64.
typedef struct {
    const char* type;
    uint64_t whole;
    uint64_t in_part;     // as shards or by MPS
    uint32_t unnumbered;  // on a node that had not registered
} esp_held_gpus;

size_t esp_job_held_gpus(const esp_job* job, uint32_t host, esp_held_gpus* held, size_t room);

// Those that advance reservations keep from the tested job.
uint64_t esp_test_closed_gpus(const esp_job_test* test, uint32_t number);
bool esp_test_has_closed_gpus(const esp_job_test* test);

// How many the last run has picked for it there, if it is to start now.
uint32_t esp_test_picked_gpus(const esp_job_test* test, uint32_t number);

ESP_END_C
