// SPDX-License-Identifier: GPL-2.0-or-later
#include "slurm/controller/gpus.h"

#include "slurm/controller/job_test/private.h"

static int is_gpu(void* gres, void* unused) {
    (void)unused;
    return esp_is_gpu(gres);
}

const gres_state_t* esp_find_gpus(esp_list* gres) {
    return gres ? list_find_first(gres, is_gpu, NULL) : NULL;
}

gres_node_state_t* esp_gpus_of(const node_record_t* node) {
    if (!node || !esp_has_gres(node)) return NULL;
    const gres_state_t* found = esp_find_gpus(node->gres_list);
    return found ? found->gres_data : NULL;
}

uint32_t esp_idle_gpus(const node_record_t* node) {
    const gres_node_state_t* have = esp_gpus_of(node);
    if (!have) return 0;
    return MIN(have->gres_cnt_avail - MIN(have->gres_cnt_alloc, have->gres_cnt_avail), UINT16_MAX);
}

// Slurm goes by whole sockets, whichever of their cores gres.conf names.
static esp_gpu gpu_in_group(const node_record_t* node, const gres_node_state_t* have, int group) {
    esp_gpu gpu = {.type =
                       text_or_empty(have->topo_type_name ? have->topo_type_name[group] : NULL)};
    bitstr_t* near = have->topo_core_bitmap ? have->topo_core_bitmap[group] : NULL;
    if (!near || bit_size(near) != node->tot_cores || bit_ffs(near) < 0 || node->cores == 0)
        return gpu;
    const uint32_t first = bit_ffs(near) / node->cores * node->cores;
    const uint32_t end = (bit_fls(near) / node->cores + 1) * node->cores;
    if (end - first < node->tot_cores && end <= node->tot_cores) {
        gpu.first_core = first;
        gpu.end_core = end;
    }
    return gpu;
}

size_t esp_node_gpu_list(uint32_t number, esp_gpu* gpus, size_t room) {
    const node_record_t* node = node_record_table_ptr[number];
    const gres_node_state_t* have = esp_gpus_of(node);
    if (!have || !have->topo_gres_bitmap || have->gres_cnt_avail > room) return 0;
    const size_t count = have->gres_cnt_avail;
    size_t found = 0;
    for (size_t at = 0; at < count; at++) gpus[at].type = NULL;
    for (int group = 0; group < have->topo_cnt; group++) {
        bitstr_t* devices = have->topo_gres_bitmap[group];
        for (int at = 0; devices && (at = esp_next_bit(devices, at)) >= 0; at++) {
            if ((size_t)at >= count || gpus[at].type) continue;
            gpus[at] = gpu_in_group(node, have, group);
            found++;
        }
    }
    return found == count ? count : 0;
}

typedef struct {
    uint32_t number;
    time_t slurmd_started;
    uint64_t digest;
} node_snapshot;

struct esp_gpu_snapshot {
    time_t compared_at;
    size_t count;
    node_snapshot nodes[];
};

static uint64_t digest_of(uint32_t number) {
    enum { room = 64 };
    esp_gpu gpus[room];
    const size_t count = esp_node_gpu_list(number, gpus, room);
    uint64_t digest = count;
    for (size_t at = 0; at < count; at++) {
        digest = (digest * 31 + gpus[at].first_core) * 31 + gpus[at].end_core;
        for (const char* letter = gpus[at].type; *letter; letter++) digest = digest * 31 + *letter;
    }
    return digest;
}

esp_gpu_snapshot* esp_gpus_take_snapshot(void) {
    esp_gpu_snapshot* snapshot =
        xmalloc(sizeof *snapshot + node_record_count * sizeof(node_snapshot));
    snapshot->compared_at = time(NULL);
    for (int number = 0; number < node_record_count; number++) {
        const node_record_t* node = node_record_table_ptr[number];
        const gres_node_state_t* have = esp_gpus_of(node);
        if (!have || have->gres_cnt_avail == 0) continue;
        snapshot->nodes[snapshot->count++] =
            (node_snapshot){.number = number,
                            .slurmd_started = node->slurmd_start_time,
                            .digest = digest_of(number)};
    }
    return snapshot;
}

void esp_gpus_free_snapshot(esp_gpu_snapshot* snapshot) {
    xfree(snapshot);
}

static const node_record_t* node_in(const esp_gpu_snapshot* snapshot, size_t at) {
    const uint32_t number = at < snapshot->count ? snapshot->nodes[at].number : UINT32_MAX;
    return number < (uint32_t)node_record_count ? node_record_table_ptr[number] : NULL;
}

// This runs before every test of a job. A slurmd that has just started is noticed at once, and one
// that has only read gres.conf again within half a minute.
bool esp_gpus_have_changed(esp_gpu_snapshot* since) {
    const time_t now = time(NULL);
    const bool in_full = now - since->compared_at > 30;
    if (in_full) since->compared_at = now;
    for (size_t at = 0; at < since->count; at++) {
        const node_record_t* later = node_in(since, at + 16);
        if (later) __builtin_prefetch(&later->slurmd_start_time);
        const node_record_t* node = node_in(since, at);
        node_snapshot* before = &since->nodes[at];
        if (!node || (!in_full && node->slurmd_start_time == before->slurmd_started)) continue;
        if (digest_of(before->number) != before->digest) return true;
        before->slurmd_started = node->slurmd_start_time;
    }
    return false;
}

static uint64_t first_word(bitstr_t* bitmap) {
    const bitoff_t size = bitmap ? bit_size(bitmap) : 0;
    if (size == 0) return 0;
    return esp_words_of(bitmap)[0] & (size < 64 ? (UINT64_C(1) << size) - 1 : UINT64_MAX);
}

size_t esp_job_held_gpus(const esp_job* job, uint32_t host, esp_held_gpus* held, size_t room) {
    esp_list* allocated = slurm_job_of(job)->gres_list_alloc;
    if (!allocated) return 0;
    size_t count = 0;
    esp_list_iterator* each = list_iterator_create(allocated);
    for (const gres_state_t* state; count < room && (state = list_next(each));) {
        const gres_job_state_t* gres = state->gres_data;
        const bool is_part = gres_id_shared(state->config_flags);
        if ((!is_part && !esp_is_gpu(state)) || host >= gres->node_cnt) continue;
        const uint64_t devices = gres->gres_bit_alloc ? first_word(gres->gres_bit_alloc[host]) : 0;
        const uint64_t number = gres->gres_cnt_node_alloc ? gres->gres_cnt_node_alloc[host] : 0;
        held[count++] = (esp_held_gpus){.type = text_or_empty(gres->type_name),
                                        .whole = is_part ? 0 : devices,
                                        .in_part = is_part ? devices : 0,
                                        .unnumbered = is_part || devices ? 0 : MIN(number, 64)};
    }
    list_iterator_destroy(each);
    return count;
}

bool esp_test_has_closed_gpus(const esp_job_test* test) {
    (void)test;
    return GRES_ARE_RESERVED(test);
}

#if ESP_SINCE(23, 11)

// A reservation's lists go by the cluster's numbers for nodes. Returns whether it has any GPUs.
static bool read_reserved(esp_list* reserved, uint32_t number, uint64_t* gpus) {
    bool found = false;
    esp_list_iterator* each = list_iterator_create(reserved);
    for (const gres_state_t* state; (state = list_next(each));) {
        const gres_job_state_t* gres = state->gres_data;
        found |= esp_is_gpu(state);
        if (esp_is_gpu(state) && gres->gres_bit_alloc && number < gres->node_cnt)
            *gpus |= first_word(gres->gres_bit_alloc[number]);
    }
    list_iterator_destroy(each);
    return found;
}

uint64_t esp_test_closed_gpus(const esp_job_test* test, uint32_t number) {
    if (!GRES_ARE_RESERVED(test)) return 0;
    uint64_t gpus = 0;
    if (test->reserved->gres_list_exc) {
        read_reserved(test->reserved->gres_list_exc, number, &gpus);
        return gpus;
    }
    return read_reserved(test->reserved->gres_list_inc, number, &gpus) ? ~gpus : 0;
}

#else

uint64_t esp_test_closed_gpus(const esp_job_test* test, uint32_t number) {
    (void)test;
    (void)number;
    return 0;
}

#endif

uint32_t esp_test_picked_gpus(const esp_job_test* test, uint32_t number) {
    if (!test->job->gres_list_req) return 0;
    uint64_t count = 0;
    esp_list_iterator* each = list_iterator_create(test->job->gres_list_req);
    for (const gres_state_t* state; (state = list_next(each));) {
        const gres_job_state_t* gres = state->gres_data;
        if (esp_is_gpu(state) && gres->gres_cnt_node_select && number < gres->total_node_cnt)
            count += gres->gres_cnt_node_select[number];
    }
    list_iterator_destroy(each);
    return MIN(count, UINT16_MAX);
}
