// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

// What Slurm looks up in a select or a topology plugin: the tables of names in
// src/interfaces/select.c and topology.c. A plugin that lacks one of them does not load.

#include "slurm/release.h"

// clang-format off
#if !ESP_SINCE(23, 2)
#define ESP_SELECT_BEFORE_23_02(EACH) \
    EACH(select_p_job_signal) EACH(select_p_update_node_config) \
    EACH(select_p_select_jobinfo_sprint) EACH(select_p_select_jobinfo_xstrdup)
#else
#define ESP_SELECT_BEFORE_23_02(EACH)
#endif

#if !ESP_RESERVATIONS_USE_JOB_TEST
#define ESP_SELECT_FOR_RESERVATIONS(EACH) EACH(select_p_resv_test)
#else
#define ESP_SELECT_FOR_RESERVATIONS(EACH)
#endif

#if !ESP_SINCE(25, 5)
#define ESP_SELECT_BEFORE_25_05(EACH) \
    EACH(select_p_get_info_from_plugin) EACH(select_p_state_restore) EACH(select_p_state_save) \
    EACH(select_p_job_init) \
    EACH(select_p_step_finish) EACH(select_p_step_pick_nodes) EACH(select_p_step_start) \
    EACH(select_p_select_jobinfo_alloc) EACH(select_p_select_jobinfo_copy) \
    EACH(select_p_select_jobinfo_free) EACH(select_p_select_jobinfo_get) \
    EACH(select_p_select_jobinfo_pack) EACH(select_p_select_jobinfo_set) \
    EACH(select_p_select_jobinfo_unpack) \
    EACH(select_p_select_nodeinfo_alloc) EACH(select_p_select_nodeinfo_free) \
    EACH(select_p_select_nodeinfo_get) EACH(select_p_select_nodeinfo_pack) \
    EACH(select_p_select_nodeinfo_unpack)
#else
#define ESP_SELECT_BEFORE_25_05(EACH)
#endif

#if ESP_JOBS_GIVE_BACK_MEMORY
#define ESP_SELECT_FOR_MEMORY(EACH) EACH(select_p_job_mem_reduce)
#else
#define ESP_SELECT_FOR_MEMORY(EACH)
#endif

#define ESP_SELECT_ENTRY_POINTS(EACH) \
    EACH(select_p_node_init) EACH(select_p_reconfigure) \
    EACH(select_p_job_begin) EACH(select_p_job_expand) EACH(select_p_job_fini) \
    EACH(select_p_job_ready) EACH(select_p_job_resized) EACH(select_p_job_resume) \
    EACH(select_p_job_suspend) EACH(select_p_job_test) \
    EACH(select_p_select_nodeinfo_set) EACH(select_p_select_nodeinfo_set_all) \
    ESP_SELECT_BEFORE_23_02(EACH) ESP_SELECT_FOR_RESERVATIONS(EACH) \
    ESP_SELECT_BEFORE_25_05(EACH) ESP_SELECT_FOR_MEMORY(EACH)

#if ESP_SINCE(24, 11)
#define ESP_TOPOLOGY_SINCE_24_11(EACH) \
    EACH(topology_p_get_bitmap) EACH(topology_p_get_fragmentation)
#else
#define ESP_TOPOLOGY_SINCE_24_11(EACH)
#endif

#if ESP_SINCE(25, 5)
#define ESP_TOPOLOGY_SINCE_25_05(EACH) EACH(topology_p_add_rm_node) EACH(topology_p_destroy_config)
// The value is that of both stock plugins.
#define ESP_TOPOLOGY_VARIABLES ESP_EXPORT const bool supports_exclusive_topo = false;
#else
#define ESP_TOPOLOGY_SINCE_25_05(EACH)
#define ESP_TOPOLOGY_VARIABLES
#endif

#if ESP_SINCE(25, 11)
#define ESP_TOPOLOGY_REPORTS(EACH) \
    EACH(topology_p_get_topology_str) \
    EACH(topology_p_jobinfo_free) EACH(topology_p_jobinfo_get) \
    EACH(topology_p_jobinfo_pack) EACH(topology_p_jobinfo_unpack) \
    EACH(topology_p_topoinfo_free) EACH(topology_p_topoinfo_pack) \
    EACH(topology_p_topoinfo_print) EACH(topology_p_topoinfo_unpack)
#else
#define ESP_TOPOLOGY_REPORTS(EACH) \
    EACH(topology_p_topology_free) EACH(topology_p_topology_pack) \
    EACH(topology_p_topology_print) EACH(topology_p_topology_unpack)
#endif

#if ESP_SINCE(26, 5)
#define ESP_TOPOLOGY_SINCE_26_05(EACH) \
    EACH(topology_p_allow_one_node) EACH(topology_p_eval_node) EACH(topology_p_get_rank)
#else
#define ESP_TOPOLOGY_SINCE_26_05(EACH)
#endif

#define ESP_TOPOLOGY_ENTRY_POINTS(EACH) \
    EACH(topology_p_build_config) EACH(topology_p_eval_nodes) \
    EACH(topology_p_generate_node_ranking) EACH(topology_p_get) EACH(topology_p_get_node_addr) \
    EACH(topology_p_split_hostlist) EACH(topology_p_whole_topo) \
    ESP_TOPOLOGY_SINCE_24_11(EACH) ESP_TOPOLOGY_SINCE_25_05(EACH) ESP_TOPOLOGY_REPORTS(EACH) \
    ESP_TOPOLOGY_SINCE_26_05(EACH)
// clang-format on
