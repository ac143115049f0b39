// SPDX-License-Identifier: GPL-2.0-or-later
// A partition's MaxCPUsPerNode and MaxCPUsPerSocket under a view. From 23.02, on a node where the
// partition's row has no bitmap of cores in use, _allocate_sc() in cons_tres counts every core that
// is not free against these limits, and so those of the other side of a pool. The view gives the
// row an empty bitmap there.

#include "slurm/controller/view/private.h"

#if ESP_SINCE(23, 2)

static void* owned(esp_applied_view* applied, void* memory) {
    return esp_view_own(applied, memory, xfree_ptr);
}

static uint32_t raised(uint32_t limit, uint32_t by) {
    return limit == INFINITE ? limit : limit + by;
}

// The test of whether a job can ever run looks at no row, so the limits are raised instead. Other
// threads read the partition with no lock on jobs or nodes; the job gets a copy.
static void make_room_for_barred_cores(esp_applied_view* applied) {
    uint32_t barred_cpus = 0;
    for (size_t at = 0; at < applied->node_count; at++) {
        const esp_viewed_node* viewed = &applied->nodes[at];
        const uint32_t threads = node_record_table_ptr[viewed->number]->tpc;
        if (viewed->rule) barred_cpus = MAX(barred_cpus, viewed->rule->barred_count * threads);
    }
    part_record_t* copy = owned(applied, xmalloc(sizeof *copy));
    *copy = *applied->job->part_ptr;
    copy->max_cpus_per_node = raised(copy->max_cpus_per_node, barred_cpus);
    copy->max_cpus_per_socket = raised(copy->max_cpus_per_socket, barred_cpus);
    ESP_CHANGE(applied, applied->job->part_ptr, copy);
}

static void give_empty_bitmaps(esp_applied_view* applied, part_res_record_t* part) {
    if (!part->row)
        ESP_CHANGE(applied, part->row, owned(applied, xcalloc(part->num_rows, sizeof *part->row)));
    if (!part->row[0].row_bitmap) {
        ESP_CHANGE(applied, part->row[0].row_bitmap,
                   owned(applied, xcalloc(node_record_count, sizeof(bitstr_t*))));
    }
    bitstr_t** cores = part->row[0].row_bitmap;
    for (size_t at = 0; at < applied->node_count; at++) {
        const esp_viewed_node* viewed = &applied->nodes[at];
        if (!viewed->rule || cores[viewed->number]) continue;
        ESP_CHANGE(applied, cores[viewed->number],
                   esp_view_new_bitmap(applied, (int)viewed->rule->cores));
    }
}

void esp_view_partition_limits(esp_applied_view* applied, uint16_t mode) {
    const part_record_t* partition = applied->job->part_ptr;
    if (applied->node_count == 0 ||
        (partition->max_cpus_per_node == INFINITE && partition->max_cpus_per_socket == INFINITE)) {
        return;
    }
    if (mode == SELECT_MODE_TEST_ONLY) {
        make_room_for_barred_cores(applied);
        return;
    }
    esp_rebuild_rows();
    for (part_res_record_t* part = *esp_partition_usage; part; part = part->next) {
        if (part->part_ptr == partition) give_empty_bitmaps(applied, part);
    }
}

#else

void esp_view_partition_limits(esp_applied_view* applied, uint16_t mode) {
    (void)applied;
    (void)mode;
}

#endif
