// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

// The cores that RestrictedCoresPerGPU keeps for jobs with GPUs. Slurm picks them when a node
// registers, and tells no plugin. All of this needs a read lock on the nodes.

#include "slurm/handles.h"

ESP_BEGIN_C

// How many a node has or will have.
uint32_t esp_gpu_core_count(uint32_t number);

// Of a node that has some: writes those that are picked in order, unless `cores` is null, and
// returns how many.
size_t esp_gpu_cores_list(uint32_t number, uint32_t* cores);

// Where they lie on all nodes at one time, by which to notice a change.
typedef struct esp_gpu_cores_snapshot esp_gpu_cores_snapshot;
esp_gpu_cores_snapshot* esp_gpu_cores_take_snapshot(void);
void esp_gpu_cores_free_snapshot(esp_gpu_cores_snapshot* snapshot);
bool esp_gpu_cores_have_changed(const esp_gpu_cores_snapshot* since);

ESP_END_C
