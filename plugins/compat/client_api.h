// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

// Where the public API of libslurm differs between versions. For the espalier command.

#include <slurm/slurm.h>
#include <slurm/slurm_errno.h>

#include "compat/release.h"

#if ESP_HOOK_IN_TOPOLOGY

#define ESP_INCLUDES_FROM_TOP_FOLDER 1
#define ESP_MAX_SWITCH_NAME 64

// The answer is the topology plugin's own. That of topology/tree begins like the message itself.
static inline const topo_info_t* esp_switch_table(const topo_info_response_msg_t* answer,
                                                  uint32_t* count) {
    struct tree {
        uint32_t count;
        topo_info_t* table;
    };
    const dynamic_plugin_data_t* info = answer->topo_info;
    *count = 0;
    if (!info || !info->data || info->plugin_id != TOPOLOGY_PLUGIN_TREE) return NULL;
    *count = ((const struct tree*)info->data)->count;
    return ((const struct tree*)info->data)->table;
}

#else

#define ESP_INCLUDES_FROM_TOP_FOLDER 0
#define ESP_MAX_SWITCH_NAME SIZE_MAX

static inline const topo_info_t* esp_switch_table(const topo_info_response_msg_t* answer,
                                                  uint32_t* count) {
    *count = answer->record_count;
    return answer->topo_array;
}

#endif
