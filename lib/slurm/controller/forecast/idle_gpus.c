// SPDX-License-Identifier: GPL-2.0-or-later
// Finding a node's GPUs in its list of GRES takes longer than all the rest of its forecast. Their
// number only breaks ties, so it is remembered until a job starts or ends there, or for some
// seconds.

#include "slurm/controller/forecast/private.h"

enum { unknown = UINT16_MAX, kept_for_seconds = 10 };

// Under the node write lock.
static uint16_t* by_node;
static int node_count;
static time_t cleared_at;

void esp_forget_idle_gpus(const esp_job* job) {
    bitstr_t* nodes = job ? slurm_job_of(job)->node_bitmap : NULL;
    if (!nodes) cleared_at = 0;
    for (int number = 0; nodes && (number = esp_next_bit(nodes, number)) >= 0; number++) {
        if (number < node_count) by_node[number] = unknown;
    }
}

void esp_drop_old_idle_gpus(void) {
    const time_t now = time(NULL);
    if (node_count == node_record_count && now - cleared_at < kept_for_seconds) return;
    node_count = node_record_count;
    xrecalloc(by_node, node_count + 1, sizeof *by_node);
    memset(by_node, 0xff, node_count * sizeof *by_node);
    cleared_at = now;
}

uint32_t esp_remembered_idle_gpus(const node_record_t* node) {
    uint16_t* known = &by_node[node->index];
    if (*known == unknown) *known = MIN(esp_idle_gpus(node), unknown - 1);
    return *known;
}
