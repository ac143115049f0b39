// SPDX-License-Identifier: GPL-2.0-or-later
// Makes a node seem to lack the idle GPUs whose shares the view does not show, so that Slurm cannot
// pick those. Their bits are set as well, since Slurm picks by the bitmap and counts by the totals.

#include "slurm/controller/view/private.h"

static void take_off(esp_applied_view* applied, uint64_t* available, uint64_t used) {
    if (*available > (applied->as_if_idle ? 0 : used))
        ESP_CHANGE(applied, *available, *available - 1);
}

static void hide_of_type(esp_applied_view* applied, gres_node_state_t* have, int type) {
    take_off(applied, &have->gres_cnt_avail, have->gres_cnt_alloc);
    if (type < have->type_cnt)
        take_off(applied, &have->type_cnt_avail[type], have->type_cnt_alloc[type]);
}

static void hide_device(esp_applied_view* applied, gres_node_state_t* have, int device) {
    if (device >= bit_size(have->gres_bit_alloc) ||
        (!applied->as_if_idle && bit_test(have->gres_bit_alloc, device))) {
        return;
    }
    bit_set(have->gres_bit_alloc, device);
    int type = have->type_cnt;
    for (int group = 0; group < have->topo_cnt; group++) {
        bitstr_t* devices = have->topo_gres_bitmap[group];
        if (!devices || device >= bit_size(devices) || !bit_test(devices, device)) continue;
        take_off(applied, &have->topo_gres_cnt_avail[group], have->topo_gres_cnt_alloc[group]);
        for (type = 0; type < have->type_cnt && have->type_id[type] != have->topo_type_id[group];)
            type++;
    }
    hide_of_type(applied, have, type);
}

// Before it registers a node has only counts, by type in the order of slurm.conf. The last GPUs
// go first, so that the counts of the types before them still hold.
static void hide_by_count(esp_applied_view* applied, gres_node_state_t* have, uint64_t gpus) {
    for (int device = 63; device >= 0; device--) {
        if (!(gpus >> device & 1)) continue;
        int type = 0;
        for (uint64_t end = 0; type < have->type_cnt; type++) {
            end += have->type_cnt_avail[type];
            if (end > (uint64_t)device) break;
        }
        hide_of_type(applied, have, type);
    }
}

void esp_view_hide_gpus(esp_applied_view* applied, const node_record_t* node, uint64_t gpus) {
    gres_node_state_t* have = esp_gpus_of(node);
    if (!have) return;
    if (have->topo_cnt == 0 || !have->topo_gres_bitmap || !have->gres_bit_alloc) {
        hide_by_count(applied, have, gpus);
        return;
    }
    bitstr_t* taken = esp_view_new_bitmap(applied, (int)bit_size(have->gres_bit_alloc));
    bit_copybits(taken, have->gres_bit_alloc);
    ESP_CHANGE(applied, have->gres_bit_alloc, taken);
    for (int device = 0; device < 64; device++) {
        if (gpus >> device & 1) hide_device(applied, have, device);
    }
}
