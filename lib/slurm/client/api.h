// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

// Where the public API of libslurm differs between versions. For the espalier command.

#include <slurm/slurm.h>
#include <slurm/slurm_errno.h>

#include "slurm/handles.h"
#include "slurm/public_api.h"

ESP_BEGIN_C
// libslurm exports these for its callers, but no header declares them.
void slurm_free_will_run_response_msg(void* answer);
char* slurm_job_state_string(uint32_t state);
int64_t slurm_bit_size(void* bitmap);
int slurm_bit_test(void* bitmap, int64_t bit);

// Of a job that was loaded with SHOW_DETAIL.
uint32_t esp_cpus_on_nth_node(const job_resources_t* resources, uint32_t position);
ESP_END_C

static inline void esp_node_use(const node_info_t* node, uint16_t* cpus, uint64_t* memory) {
#if ESP_SEVERAL_TOPOLOGIES
    *cpus = node->alloc_cpus;
    *memory = node->alloc_memory;
#else
    slurm_get_select_nodeinfo(node->select_nodeinfo, SELECT_NODEDATA_SUBCNT, NODE_STATE_ALLOCATED,
                              cpus);
    slurm_get_select_nodeinfo(node->select_nodeinfo, SELECT_NODEDATA_MEM_ALLOC,
                              NODE_STATE_ALLOCATED, memory);
#endif
}

// The cores that RestrictedCoresPerGPU keeps, as in "0-1,4-5", once the node has registered.
static inline const char* esp_gpu_core_ranges(const node_info_t* node) {
#if ESP_RESTRICTS_CORES
    return node->gpu_spec;
#else
    (void)node;
    return NULL;
#endif
}

// Null for the cluster's default.
static inline const char* esp_topology_name(const partition_info_t* partition) {
#if ESP_SEVERAL_TOPOLOGIES
    return partition->topology_name;
#else
    (void)partition;
    return NULL;
#endif
}

#if ESP_HOOK_IN_TOPOLOGY

#define ESP_INCLUDES_FROM_TOP_FOLDER 1
#define ESP_MAX_SWITCH_NAME 64
#define ESP_MULTIFACTOR_BY_DEFAULT true
#define ESP_CONS_TRES_BY_DEFAULT true
#define ESP_GRES_PREFIX "gres/"
#define ESP_REASON_TEXT(reason) slurm_job_state_reason_string((enum job_state_reason)(reason))
ESP_BEGIN_C
const char* slurm_job_state_reason_string(enum job_state_reason reason);
ESP_END_C

// slurm_load_topo() needs the topology plugin, which loads only in Slurm's own programs.
#define ESP_LIBSLURM_LISTS_SWITCHES false

static inline int esp_load_topology(topo_info_response_msg_t** answer) {
    *answer = NULL;
    return SLURM_ERROR;
}

static inline const topo_info_t* esp_switch_table(const topo_info_response_msg_t* answer,
                                                  uint32_t* count) {
    (void)answer;
    *count = 0;
    return NULL;
}

#else

#define ESP_INCLUDES_FROM_TOP_FOLDER 0
#define ESP_LIBSLURM_LISTS_SWITCHES true
#define ESP_MAX_SWITCH_NAME SIZE_MAX
#define ESP_MULTIFACTOR_BY_DEFAULT false
#define ESP_CONS_TRES_BY_DEFAULT false
#define ESP_GRES_PREFIX "gres:"
#define ESP_REASON_TEXT(reason) slurm_job_reason_string((enum job_state_reason)(reason))
ESP_BEGIN_C
char* slurm_job_reason_string(enum job_state_reason reason);
ESP_END_C

static inline int esp_load_topology(topo_info_response_msg_t** answer) {
    return slurm_load_topo(answer);
}

static inline const topo_info_t* esp_switch_table(const topo_info_response_msg_t* answer,
                                                  uint32_t* count) {
    *count = answer->record_count;
    return answer->topo_array;
}

#endif
