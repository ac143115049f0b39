// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

// The calls to the controller that the memory watch makes. Each returns null, or why it failed.

#include "slurm/handles.h"

ESP_BEGIN_C

// Once, in a program that is not Slurm's own.
void esp_calls_begin(void);

// With `restarts`, the controller drops the facts unless the job has restarted just so often.
const char* esp_call_send_facts(uint32_t job, const uint32_t* restarts, const char* facts);

// The controller passes the text to srun or salloc, or else to the job's first node, whether or not
// the batch script runs there.
const char* esp_call_tell_user(uint32_t job, const char* text);

// Straight to the slurmd of the node that runs the batch script.
const char* esp_call_tell_script(uint32_t job, const char* node, const char* text);

const char* esp_call_kill_step(uint32_t job, uint32_t step);
const char* esp_call_kill_step_in_components(uint32_t leader, uint32_t step);

// As OUT_OF_MEMORY. A job that has ended already is no failure.
const char* esp_call_end_job(uint32_t job);

typedef struct {
    uint32_t job;
    bool out_of_memory;
    uint32_t nodes;
    const char* comment;
    uint32_t restarts;
    bool is_pending;
    bool has_ended;
    const char* node_list;
    const char* script_node;  // "" unless it is a batch job
} esp_job_part;

bool esp_list_has_node(const char* node_list, const char* node);

// Calls `each` for the job, or for each component of a heterogeneous one; not at all for a job that
// the controller has forgotten.
const char* esp_call_read_job(uint32_t job, void (*each)(esp_job_part, void*), void* context);

ESP_END_C
