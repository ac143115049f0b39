// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

// Slurm's private headers, and the names that differ between its releases. For the C files of
// this folder only: from 24.11 the headers are not valid C++.

#include "config.h"

#include "slurm/slurm_errno.h"
#include "src/common/assoc_mgr.h"
#include "src/common/bitstring.h"
#include "src/common/list.h"
#include "src/common/node_conf.h"
#include "src/common/read_config.h"
#include "src/common/uid.h"
#include "src/common/xmalloc.h"
#include "src/common/xstring.h"
#include "src/slurmctld/licenses.h"
#include "src/slurmctld/reservation.h"
#include "src/slurmctld/slurmctld.h"
#include "src/slurmctld/state_save.h"

#include "slurm/handles.h"
#include "slurm/public_api.h"

#if ESP_HOOK_IN_TOPOLOGY
#include "src/common/job_features.h"
#include "src/interfaces/gres.h"
#include "src/interfaces/preempt.h"
#include "src/interfaces/select.h"
#include "src/interfaces/topology.h"
#include "src/plugins/select/cons_tres/node_data.h"
#include "src/plugins/select/cons_tres/part_data.h"
#include "src/plugins/topology/tree/switch_record.h"
typedef list_t esp_list;
typedef list_itr_t esp_list_iterator;
typedef job_details_t esp_job_details;
#define ESP_POWERED_DOWN_NODES power_down_node_bitmap
#define ESP_NODES_DUE_FOR_REBOOT asap_node_bitmap
#define ESP_PREEMPTION_PARAMETERS preempt_params
#define ESP_FEATURE_OP_MATCHING_OR FEATURE_OP_MOR
#define ESP_TAKES_WHOLE_NODES(details) (((details)->whole_node & WHOLE_NODE_REQUIRED) != 0)
#define ESP_TAKE_WHOLE_NODES(details) ((details)->whole_node |= WHOLE_NODE_REQUIRED)
#define ESP_JOBS_MAY_SPECIALISE CONF_FLAG_ASRU
#define ESP_COORDINATES(user, account) \
    assoc_mgr_is_user_acct_coord(acct_db_conn, user, account, false)
#else
#include "src/common/gres.h"
#include "src/common/select.h"
#include "src/common/slurm_topology.h"
#include "src/plugins/select/cons_common/cons_common.h"
#include "src/slurmctld/preempt.h"
typedef struct xlist esp_list;
typedef struct listIterator esp_list_iterator;
typedef struct job_details esp_job_details;
#define ESP_POWERED_DOWN_NODES power_node_bitmap
#define ESP_NODES_DUE_FOR_REBOOT rs_node_bitmap
#define ESP_PREEMPTION_PARAMETERS sched_params
#define ESP_FEATURE_OP_MATCHING_OR FEATURE_OP_XOR
#define ESP_TAKES_WHOLE_NODES(details) ((details)->whole_node == WHOLE_NODE_REQUIRED)
#define ESP_TAKE_WHOLE_NODES(details) ((details)->whole_node = WHOLE_NODE_REQUIRED)
#define ESP_JOBS_MAY_SPECIALISE CTL_CONF_ASRU
#define ESP_COORDINATES(user, account) assoc_mgr_is_user_acct_coord(acct_db_conn, user, account)
#endif

static inline job_record_t* job_record_of(const esp_job* job) {
    return (job_record_t*)job;
}

static inline const esp_nodes* nodes_of(const bitstr_t* bitmap) {
    return (const esp_nodes*)bitmap;
}

// Slurm writes "not given" as 0, NO_VAL or INFINITE, each in two widths.
static inline uint32_t given16(uint16_t value) {
    return value >= NO_VAL16 ? 0 : value;
}

// Backfill reads this time without the job lock, and Espalier's alarm sets it so. One that another
// thread stores meanwhile stands.
static inline void mark_jobs_changed(void) {
    time_t before = __atomic_load_n(&last_job_update, __ATOMIC_RELAXED);
    __atomic_compare_exchange_n(&last_job_update, &before, time(NULL), false, __ATOMIC_RELAXED,
                                __ATOMIC_RELAXED);
}

static inline uint32_t given32(uint32_t value) {
    return value >= NO_VAL ? 0 : value;
}

static inline bool esp_same_bitmap(bitstr_t* left, bitstr_t* right) {
    return left == right ||
           (left && right && bit_size(left) == bit_size(right) && bit_equal(left, right));
}

static inline const char* text_or_empty(const char* text) {
    return text ? text : "";
}

// --ntasks-per-gpu asks for GPUs by itself, and Slurm writes that into none of the job's lists.
static inline const char* esp_gres_per_job(const char* listed, uint16_t tasks_per_gpu) {
    return !listed && given16(tasks_per_gpu) ? "gres:gpu" : text_or_empty(listed);
}

// Shared by the files of this folder.
bool esp_layout_is_dictated(const part_record_t* partition, uint64_t job_flags, bool contiguous,
                            uint32_t distribution, bool wants_switches, uint32_t cpus);
const char* esp_environment_get(char* const* entries, uint32_t count, const char* name);
void esp_environment_set(char*** entries, uint32_t* count, const char* name, const char* value);
uint32_t esp_node_gpus(const node_record_t* node);
bool esp_submissions_are_readable(void);
bool esp_attach_offers(void* stock_plugin);
bool esp_attach_switch_table(void* stock_plugin);
bool esp_plugin_is_tree(void* stock_plugin);
bool esp_tree_lacks_shadow(void);
const void* esp_switch_records(size_t topology);
#if ESP_SEVERAL_TOPOLOGIES
bool esp_context_is_tree(const topology_ctx_t* context);
const void* esp_tree_context(size_t topology);
#endif
bool esp_attach_job_test(void* stock_plugin);
bool esp_attach_reservations(void* stock_plugin);
bool esp_attach_usage(void* stock_plugin);
bitstr_t* esp_nodes_named(const char* list, char** first_unknown);
bool esp_memory_is_capped(const part_record_t* partition);
bool esp_memory_is_default(const job_record_t* job);

// The CR_* bits by which cons_tres tests a job in the partition, or with null, the cluster's.
uint16_t esp_select_parameters(const part_record_t* partition);

// Clears the node's specialised cores: those that it has, or just `count` of them with `at_most`,
// and then as many more as make `count`.
void esp_clear_specialised_cores(const node_record_t* node, uint32_t count, bool at_most,
                                 bitstr_t* cores);
