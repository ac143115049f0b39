// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

// The functions that Slurm looks up in a select or a topology plugin.

#include "slurm/release.h"

// clang-format off
#if ESP_SEVERAL_TOPOLOGIES

#if ESP_SINCE(26, 5)
#define ESP_NEW_SELECT_ENTRY_POINTS(EACH) EACH(select_p_job_mem_reduce)
#define ESP_NEW_TOPOLOGY_ENTRY_POINTS(EACH) \
    EACH(topology_p_allow_one_node) EACH(topology_p_eval_node) EACH(topology_p_get_rank)
#else
#define ESP_NEW_SELECT_ENTRY_POINTS(EACH)
#define ESP_NEW_TOPOLOGY_ENTRY_POINTS(EACH)
#endif

#define ESP_SELECT_ENTRY_POINTS(EACH) \
    ESP_NEW_SELECT_ENTRY_POINTS(EACH) \
    EACH(select_p_node_init) EACH(select_p_reconfigure) \
    EACH(select_p_job_begin) EACH(select_p_job_expand) EACH(select_p_job_fini) \
    EACH(select_p_job_ready) EACH(select_p_job_resized) EACH(select_p_job_resume) \
    EACH(select_p_job_suspend) EACH(select_p_job_test) \
    EACH(select_p_select_nodeinfo_set) EACH(select_p_select_nodeinfo_set_all)

#define ESP_TOPOLOGY_ENTRY_POINTS(EACH) \
    ESP_NEW_TOPOLOGY_ENTRY_POINTS(EACH) \
    EACH(topology_p_add_rm_node) EACH(topology_p_build_config) EACH(topology_p_destroy_config) \
    EACH(topology_p_eval_nodes) EACH(topology_p_generate_node_ranking) EACH(topology_p_get) \
    EACH(topology_p_get_bitmap) EACH(topology_p_get_fragmentation) \
    EACH(topology_p_get_node_addr) EACH(topology_p_get_topology_str) \
    EACH(topology_p_jobinfo_free) EACH(topology_p_jobinfo_get) EACH(topology_p_jobinfo_pack) \
    EACH(topology_p_jobinfo_unpack) EACH(topology_p_split_hostlist) \
    EACH(topology_p_topoinfo_free) EACH(topology_p_topoinfo_pack) \
    EACH(topology_p_topoinfo_print) EACH(topology_p_topoinfo_unpack) EACH(topology_p_whole_topo)

#else

#if ESP_HOOK_IN_TOPOLOGY
#define ESP_OLD_SELECT_ENTRY_POINTS(EACH)
#else
#define ESP_OLD_SELECT_ENTRY_POINTS(EACH) \
    EACH(select_p_job_signal) EACH(select_p_resv_test) EACH(select_p_update_node_config) \
    EACH(select_p_select_jobinfo_sprint) EACH(select_p_select_jobinfo_xstrdup)
#endif

#define ESP_SELECT_ENTRY_POINTS(EACH) \
    ESP_OLD_SELECT_ENTRY_POINTS(EACH) \
    EACH(select_p_get_info_from_plugin) EACH(select_p_node_init) EACH(select_p_reconfigure) \
    EACH(select_p_state_restore) EACH(select_p_state_save) \
    EACH(select_p_job_begin) EACH(select_p_job_expand) EACH(select_p_job_fini) \
    EACH(select_p_job_init) EACH(select_p_job_ready) EACH(select_p_job_resized) \
    EACH(select_p_job_resume) EACH(select_p_job_suspend) EACH(select_p_job_test) \
    EACH(select_p_step_finish) EACH(select_p_step_pick_nodes) EACH(select_p_step_start) \
    EACH(select_p_select_jobinfo_alloc) EACH(select_p_select_jobinfo_copy) \
    EACH(select_p_select_jobinfo_free) EACH(select_p_select_jobinfo_get) \
    EACH(select_p_select_jobinfo_pack) EACH(select_p_select_jobinfo_set) \
    EACH(select_p_select_jobinfo_unpack) \
    EACH(select_p_select_nodeinfo_alloc) EACH(select_p_select_nodeinfo_free) \
    EACH(select_p_select_nodeinfo_get) EACH(select_p_select_nodeinfo_pack) \
    EACH(select_p_select_nodeinfo_set) EACH(select_p_select_nodeinfo_set_all) \
    EACH(select_p_select_nodeinfo_unpack)

#define ESP_TOPOLOGY_ENTRY_POINTS(EACH) \
    EACH(topology_p_build_config) EACH(topology_p_eval_nodes) \
    EACH(topology_p_generate_node_ranking) EACH(topology_p_get) EACH(topology_p_get_bitmap) \
    EACH(topology_p_get_fragmentation) EACH(topology_p_get_node_addr) \
    EACH(topology_p_split_hostlist) EACH(topology_p_topology_free) \
    EACH(topology_p_topology_pack) EACH(topology_p_topology_print) \
    EACH(topology_p_topology_unpack) EACH(topology_p_whole_topo)

#endif
// clang-format on
