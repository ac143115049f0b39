// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

// Reads a job that the controller holds.

#include <time.h>

#include "slurm/controller/submission.h"

ESP_BEGIN_C

uint32_t esp_job_id(const esp_job* job);
bool esp_job_is_pending(const esp_job* job);
bool esp_job_waits_for_room(const esp_job* job);  // not for a release, a time or another job
bool esp_job_asks_for_gres(const esp_job* job);
bool esp_job_is_completing(const esp_job* job);
bool esp_job_may_be_requeued(const esp_job* job);  // of one that is ending
const esp_nodes* esp_job_nodes(const esp_job* job);

// The one being tried, for a job that names several.
const esp_partition* esp_job_partition(const esp_job* job);

// Null where there is none.
const char* esp_job_variable(const esp_job* job, const char* name);
const char* esp_job_comment(const esp_job* job);

// The job or slurm.conf has asked Slurm for a particular way of choosing nodes.
bool esp_job_choice_is_dictated(const esp_job* job, bool has_span);

// The most leaves that --switches allows now, or 0 for any. Starts its clock, as Slurm would.
uint32_t esp_job_leaf_limit(esp_job* job);
bool esp_job_limits_leaves(const esp_job* job);  // whether or not its time is up

time_t esp_job_end(const esp_job* job);  // of a running one, by its time limit
bool esp_job_holds_resources(const esp_job* job);
esp_job* esp_job_with_id(uint32_t id);  // or null
size_t esp_job_count(void);
void esp_jobs_list(esp_job** jobs);

// Of a pending job, joined by commas.
const char* esp_job_partition_names(const esp_job* job);

// Those that a pending job may choose from, joined by commas; "" if it has just one.
const char* esp_job_qos_names(const esp_job* job);

// The job names several reservations, or a magnetic one has attracted it. So a failure in the one
// being tried does not mean that the job can never run.
bool esp_job_can_do_without_reservation(const esp_job* job);

// What it asks for, with the defaults that Slurm has filled in.
esp_submitted_job esp_job_read_request(const esp_job* job);

typedef struct {
    uint32_t user;
    const char* qos;
    const char* account;
    const char* gres[4];  // its lists of GRES: by job, node, socket and task
    bool exclusive;       // in the partition being tried, by its own wish or the partition's
    bool asked_exclusive;
    bool keeps_others_out;  // of its nodes, once it runs
    uint16_t sharing;       // how it shares nodes, as whole_node << 8 | share_res
    bool all_memory;
    bool specialises_cores;
    uint16_t core_spec;
} esp_job_traits;

enum { ESP_SHARING_BY_DEFAULT = 0xfe };

// No text is null.
esp_job_traits esp_job_read_traits(const esp_job* job);

// Zero for a job that is held.
uint32_t esp_job_priority(const esp_job* job);
bool esp_job_priority_is_fixed(const esp_job* job);
bool esp_priorities_are_recalculated(void);  // from time to time, by the priority plugin

typedef struct {
    uint32_t node;
    uint64_t memory_mb;
    uint32_t first_bit;
    uint32_t node_cores;
} esp_holding;

// Returns how many nodes a running job has, and fills as many as there is room for.
size_t esp_job_holdings(const esp_job* job, esp_holding* holdings, size_t room);
bool esp_job_holds_core(const esp_job* job, const esp_holding* holding, uint32_t core);

ESP_END_C
