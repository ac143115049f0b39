// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

// The controller's topologies: one, or those of topology.yaml. Pointers last while its locks are
// held.

#include "slurm/handles.h"

ESP_BEGIN_C

// They are numbered from 0, the cluster's default. A partition's number may be beyond the count, if
// its topology is of a kind that has no shadow, such as topology/block.
size_t esp_topology_count(void);
size_t esp_partition_topology(const esp_partition* partition);

// Whether it is the plugin that stands for no topology at all.
bool esp_topology_is_flat(size_t topology);

// ESP_RANGE_STAYS_LIGHT, for code that includes no header of Slurm's.
bool esp_range_stays_light(void);

typedef struct {
    const char* name;
    const esp_nodes* nodes;  // for a leaf
    const uint16_t* children;
    size_t child_count;
} esp_switch;

// Zero unless it is a tree.
size_t esp_switch_count(size_t topology);
esp_switch esp_switch_read(size_t topology, size_t index);

// Whether a node may have changed switches since the last call. Slurm does not report that as a
// change of the cluster.
bool esp_nodes_have_moved(void);

ESP_END_C
