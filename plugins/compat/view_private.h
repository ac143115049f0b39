// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include "compat/slurm_private.h"
#include "compat/view.h"

// A node as it was before the view.
typedef struct {
    uint32_t number;
    const esp_core_rule* rule;  // null if only the job's own --core-spec applies
    bitstr_t* usable;
    bitstr_t* spec_bitmap;
    uint64_t mem_spec_limit;
    uint64_t alloc_memory;
    esp_list* gres_list;
    uint16_t cpus_efctv;
    uint16_t node_state;
} esp_viewed_node;

// Everything that a view has changed in Slurm's state.
typedef struct {
    const esp_view* view;
    job_record_t* job;
    uint8_t whole_node;
    uint16_t own_core_spec;
    uint16_t core_spec;  // in force
    uint64_t pn_min_memory;
    esp_viewed_node* nodes;  // in order
    size_t node_count;
    esp_list* bitmaps;  // made for the view
    esp_list* undo;     // of the less common changes
} esp_applied_view;

// The stock plugin's record of what is in use.
extern node_use_record_t* const* esp_node_usage;
extern part_res_record_t* const* esp_partition_usage;
void esp_rebuild_rows(void);  // before they are read

// Until esp_rows_show(), no core of any other node seems to be in use.
typedef struct esp_hidden_row esp_hidden_row;
esp_hidden_row* esp_rows_hide(const uint32_t* shown_nodes, size_t count);
void esp_rows_show(esp_hidden_row* hidden);

// Narrows `nodes` and changes Slurm's state until esp_view_undo(). `looks_ahead` says that Slurm
// may take running jobs out of a copy of that state.
esp_applied_view esp_view_apply(const esp_view* view, job_record_t* job, bitstr_t* nodes,
                                uint16_t mode, bool looks_ahead);
void esp_view_undo(esp_applied_view* applied);

const esp_viewed_node* esp_view_find(const esp_applied_view* applied, uint32_t number);

// Those of the jobs that hold a core which the viewing job may use. The caller frees the list.
esp_list* esp_view_useful_victims(const esp_applied_view* applied, esp_list* jobs);

// Before the undo, once Slurm has laid the job out. With `cores_reserved`, an advance reservation
// has had a say in which cores it got.
void esp_view_settle(const esp_applied_view* applied, bool cores_reserved);
bool esp_view_leaves_cores(const esp_applied_view* applied);

// After the undo: a job that leaves a pool's cores free must not look exclusive to Slurm.
void esp_view_open_nodes(job_record_t* job);

// Steps through the nodes of a running job.
typedef struct {
    job_resources_t* resources;
    int number;      // of the node; start with -1
    int host;        // its position in the job
    int first_core;  // in the job's core bitmap
    int cores;
    int layout;  // position in the job's run-length coded core counts
    uint32_t repeats;
} esp_holding_cursor;

static inline esp_holding_cursor esp_holdings_of(const job_record_t* job) {
    return (esp_holding_cursor){.resources = job->job_resrcs, .number = -1, .host = -1};
}

bool esp_next_holding(esp_holding_cursor* at);
