// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

// The controller's nodes and partitions. Pointers last while its locks are held.

#include "slurm/handles.h"

ESP_BEGIN_C

// Nodes are numbered below this; some numbers may be unused.
uint32_t esp_node_limit(void);

// Writes the numbers of a set's nodes in order, and returns how many there are.
// `numbers` has room for esp_nodes_count() of them. A null set is empty.
size_t esp_nodes_list(const esp_nodes* nodes, uint32_t* numbers);
size_t esp_nodes_count(const esp_nodes* nodes);
// One bit for each node, from the lowest bit of the first word. Returns how many words there are.
size_t esp_nodes_words(const esp_nodes* nodes, const uint64_t** words);
bool esp_nodes_contain(const esp_nodes* nodes, uint32_t number);

typedef struct {
    uint32_t cpus;
    uint32_t threads_per_core;
    uint64_t memory_mb;
    uint32_t gpus;
    uint32_t weight;
    const char* features;
    const char* name;
    const char* gres;
    uint32_t sockets;
    uint32_t cores_per_socket;
    uint64_t usable_memory_mb;  // less MemSpecLimit
} esp_node;

bool esp_node_read(uint32_t number, esp_node* node);

// Writes the numbers of a node's specialised cores in order, and returns how many there are.
// `cores` has room for all of the node's cores.
size_t esp_node_specialised_cores(uint32_t number, uint32_t* cores);

// Whether MaxNodeCount leaves room for dynamic nodes, also if they have all joined by now.
bool esp_nodes_may_join(void);

// The known nodes of a hostlist. Where it is not one, or names a node that does not exist, returns
// false and writes that name, or nothing, into `unknown`. `numbers` has room for every node.
bool esp_hostlist_read(const char* list, uint32_t* numbers, size_t* count, char* unknown,
                       size_t size);

bool esp_user_id(const char* name, uint32_t* id);

typedef struct {
    bool allocates_cores;
    bool allocates_memory;
    const char* gres_types;  // joined by commas
    uint64_t min_priority_to_reserve;
    bool priorities_are_flat;
    const char* preempt_type;
} esp_settings;

esp_settings esp_settings_read(void);

size_t esp_partition_count(void);
void esp_partitions_list(const esp_partition** partitions);
const char* esp_partition_name(const esp_partition* partition);
const esp_nodes* esp_partition_nodes(const esp_partition* partition);

uint32_t esp_partition_tier(const esp_partition* partition);
bool esp_partition_is_exclusive(const esp_partition* partition);
bool esp_partition_forces_sharing(const esp_partition* partition);
bool esp_partition_gives_way(const esp_partition* partition);  // by CANCEL or REQUEUE

// Whether a job of the first QOS, or of any if that is "", cancels or requeues one of the second.
bool esp_qos_preempts(const char* preemptor, const char* victim);

// By its own SelectTypeParameters, or else the cluster's. Null stands for the cluster.
bool esp_partition_counts_memory(const esp_partition* partition);
bool esp_partition_allocates_sockets(const esp_partition* partition);

ESP_END_C
