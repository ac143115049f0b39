// SPDX-License-Identifier: GPL-2.0-or-later
#include "slurm/controller/gpu_cores.h"

#include "slurm/private_headers.h"

typedef struct {
    uint32_t number;
    bitstr_t* open_cores;
} node_snapshot;

struct esp_gpu_cores_snapshot {
    size_t count;
    node_snapshot nodes[];
};

static const node_record_t* node_at(uint32_t number) {
    return number < (uint32_t)node_record_count ? node_record_table_ptr[number] : NULL;
}

#if ESP_RESTRICTS_CORES

static uint32_t cores_per_gpu(uint32_t number) {
    const node_record_t* node = node_at(number);
    return node ? node->res_cores_per_gpu : 0;
}

// A set bit is a core that any job may have. Null until the node registers.
static bitstr_t* open_cores(uint32_t number) {
    const node_record_t* node = node_at(number);
    return node ? node->gpu_spec_bitmap : NULL;
}

#else

static uint32_t cores_per_gpu(uint32_t number) {
    (void)number;
    return 0;
}

static bitstr_t* open_cores(uint32_t number) {
    (void)number;
    return NULL;
}

#endif

uint32_t esp_gpu_core_count(uint32_t number) {
    const uint32_t each = cores_per_gpu(number);
    return each ? each * esp_node_gpus(node_at(number)) : 0;
}

size_t esp_gpu_cores_list(uint32_t number, uint32_t* cores) {
    bitstr_t* open = open_cores(number);
    size_t count = 0;
    for (bitoff_t core = 0; open && core < bit_size(open); core++) {
        if (bit_test(open, core)) continue;
        if (cores) cores[count] = core;
        count++;
    }
    return count;
}

esp_gpu_cores_snapshot* esp_gpu_cores_take_snapshot(void) {
    esp_gpu_cores_snapshot* snapshot =
        xmalloc(sizeof *snapshot + node_record_count * sizeof(node_snapshot));
    for (int number = 0; number < node_record_count; number++) {
        if (!cores_per_gpu(number)) continue;
        bitstr_t* open = open_cores(number);
        snapshot->nodes[snapshot->count++] =
            (node_snapshot){.number = number, .open_cores = open ? bit_copy(open) : NULL};
    }
    return snapshot;
}

void esp_gpu_cores_free_snapshot(esp_gpu_cores_snapshot* snapshot) {
    for (size_t at = 0; at < snapshot->count; at++)
        FREE_NULL_BITMAP(snapshot->nodes[at].open_cores);
    xfree(snapshot);
}

bool esp_gpu_cores_have_changed(const esp_gpu_cores_snapshot* since) {
    for (size_t at = 0; at < since->count; at++) {
        const node_snapshot* before = &since->nodes[at];
        if (!esp_same_bitmap(before->open_cores, open_cores(before->number))) return true;
    }
    return false;
}
