// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

// The controller's nodes, switches and partitions. Pointers last while its locks are held.

#include "compat/handles.h"

ESP_BEGIN_C

// Nodes are numbered below this; some numbers may be unused.
uint32_t esp_node_limit(void);

// Writes the numbers of a set's nodes in order, and returns how many there are.
// `numbers` has room for esp_nodes_count() of them. A null set is empty.
size_t esp_nodes_list(const esp_nodes* nodes, uint32_t* numbers);
size_t esp_nodes_count(const esp_nodes* nodes);
bool esp_nodes_contain(const esp_nodes* nodes, uint32_t number);

typedef struct {
    uint32_t cpus;
    uint32_t threads_per_core;
    uint64_t memory_mb;
    uint32_t gpus;
    uint32_t weight;
    const char* features;
} esp_node;

bool esp_node_read(uint32_t number, esp_node* node);

typedef struct {
    const char* name;
    const esp_nodes* nodes;  // for a leaf
    const uint16_t* children;
    size_t child_count;
} esp_switch;

// Zero unless the site has a tree.
size_t esp_switch_count(void);
esp_switch esp_switch_read(size_t index);

size_t esp_partition_count(void);
void esp_partitions_list(const esp_partition** partitions);
const char* esp_partition_name(const esp_partition* partition);
const esp_nodes* esp_partition_nodes(const esp_partition* partition);

ESP_END_C
