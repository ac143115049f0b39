// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

// How the cluster is made to look during one run of Slurm's job test.

#include "slurm/handles.h"

ESP_BEGIN_C

// Shared by nodes that are divided alike.
typedef struct {
    uint32_t cores;  // of the node; a node that now has another number is left out
    const uint32_t* barred;
    size_t barred_count;
    const uint32_t* preferred;
    size_t preferred_count;
    bool preferred_are_near_its_gpus;
    const uint32_t* lent;  // to be taken last
    size_t lent_count;
} esp_core_rule;

typedef struct {
    bool allowed;
    const esp_core_rule* rule;  // null: the node is as Slurm has it
    uint64_t memory_mb;
    uint64_t used_memory_mb;
    uint32_t most_gpus;    // that the job may get; 0 for any number
    uint64_t hidden_gpus;  // idle ones, by number from the lowest bit
} esp_node_view;

struct esp_view {
    // Neither function throws. Both are null if only the flags below apply.
    const void* context;
    esp_node_view (*node)(const void* context, uint32_t node, uint64_t used_memory_mb);
    uint64_t (*seen_memory)(const void* context, uint32_t job, uint32_t node, uint64_t memory_mb);

    // If any, all other nodes are closed, which spares asking about each.
    const uint32_t* only_nodes;
    size_t only_count;

    // Exclusive jobs that run beside a pool. To Slurm they are shared jobs, so the view must keep
    // other jobs of their side off their nodes.
    const uint32_t* closed_jobs;
    size_t closed_count;

    bool leaves_cores;  // on some node, even if the job takes all that it may
    bool picks_gpus;    // it shows the job only those whose shares it shows
    bool all_cores;     // that are not barred, on each node chosen
    bool all_memory;    // likewise
    bool one_node;
    bool recalls_memory;  // a job that holds some of its side's is in the way, whatever its cores
};

// Lets Slurm choose the cores of an advance reservation, from those that the view shows.
void esp_reservation_choose(esp_reservation* reservation, const esp_view* view);

ESP_END_C
