// SPDX-License-Identifier: GPL-2.0-or-later
// Makes each node look to Slurm as if it had only the cores and the memory that the job may use,
// and ran only the jobs that compete for them. All under the controller's write locks.

#include <dlfcn.h>

#include "compat/view_private.h"

node_use_record_t* const* esp_node_usage;
part_res_record_t* const* esp_partition_usage;
static void (*rebuild_rows)(part_res_record_t*);  // from 23.11 they are rebuilt when next used

bool esp_attach_usage(void* stock_plugin) {
    esp_node_usage = dlsym(stock_plugin, "select_node_usage");
    esp_partition_usage = dlsym(stock_plugin, "select_part_record");
    rebuild_rows = (void (*)(part_res_record_t*))dlsym(stock_plugin, "part_data_rebuild_rows");
    return esp_node_usage && esp_partition_usage && (rebuild_rows || !ESP_HOOK_IN_TOPOLOGY);
}

void esp_rebuild_rows(void) {
    if (rebuild_rows) rebuild_rows(*esp_partition_usage);
}

typedef struct {
    void* field;
    size_t size;
    uint64_t value;
} undo_entry;

static void remember(esp_applied_view* applied, void* field, size_t size) {
    undo_entry* entry = xmalloc(sizeof *entry);
    *entry = (undo_entry){.field = field, .size = size};
    memcpy(&entry->value, field, size);
    list_push(applied->undo, entry);
}

#define CHANGE(applied, field, value)                       \
    do {                                                    \
        remember(applied, &(field), sizeof(typeof(field))); \
        (field) = (value);                                  \
    } while (0)

static void free_bitmap(void* bitmap) {
    bitstr_t* owned = bitmap;
    FREE_NULL_BITMAP(owned);
}

static bitstr_t* new_bitmap(esp_applied_view* applied, int size) {
    bitstr_t* bitmap = bit_alloc(size);
    list_append(applied->bitmaps, bitmap);
    return bitmap;
}

// A job's own --core-spec would make Slurm pass over the node's bitmap, so it is worked in here.
static bitstr_t* usable_cores(esp_applied_view* applied, const node_record_t* node,
                              const esp_core_rule* rule) {
    bitstr_t* usable = new_bitmap(applied, node->tot_cores);
    bit_set_all(usable);
    uint32_t specialised = node->core_spec_cnt;
    if (applied->core_spec != NO_VAL16) {
        const bool threads = applied->core_spec & CORE_SPEC_THREAD;
        const uint32_t count = applied->core_spec & ~CORE_SPEC_THREAD;
        specialised = threads ? count / MAX(node->tpc, 1) : count;
    }
    esp_clear_specialised_cores(node, specialised, applied->core_spec != NO_VAL16, usable);
    for (size_t at = 0; rule && at < rule->barred_count; at++) bit_clear(usable, rule->barred[at]);
    return usable;
}

static bool same_bitmap(bitstr_t* left, bitstr_t* right) {
    return left == right ||
           (left && right && bit_size(left) == bit_size(right) && bit_equal(left, right));
}

// One of the last few nodes of each kind will have the same bitmap; sharing it saves the time.
typedef struct {
    const esp_viewed_node* nodes[16];
    size_t count;
} recent_kinds;

static bitstr_t* shared_usable_cores(esp_applied_view* applied, recent_kinds* recent,
                                     const esp_viewed_node* viewed) {
    const size_t room = sizeof recent->nodes / sizeof(const esp_viewed_node*);
    const node_record_t* node = node_record_table_ptr[viewed->number];
    for (size_t at = 0; viewed->rule && at < MIN(recent->count, room); at++) {
        const esp_viewed_node* other = recent->nodes[at];
        const node_record_t* twin = node_record_table_ptr[other->number];
        if (other->rule == viewed->rule && twin->core_spec_cnt == node->core_spec_cnt &&
            twin->cores == node->cores && twin->tpc == node->tpc &&
            same_bitmap(other->spec_bitmap, node->node_spec_bitmap)) {
            return other->usable;
        }
    }
    recent->nodes[recent->count++ % room] = viewed;
    return usable_cores(applied, node, viewed->rule);
}

static void view_nodes(esp_applied_view* applied, bitstr_t* nodes, bool as_if_idle) {
    const esp_view* view = applied->view;
    // Slurm keeps an exclusive job off a node with any GRES in use, even if it needs none.
    const bool hide_gres =
        ESP_TAKES_WHOLE_NODES(applied->job->details) && !applied->job->gres_list_req;
    recent_kinds recent = {0};
    applied->nodes = xcalloc_nz(bit_set_count(nodes) + 1, sizeof(esp_viewed_node));
    for (int number = 0, last = (int)bit_fls(nodes); number <= last; number++) {
        if (!bit_test(nodes, number)) continue;
        node_record_t* node = node_record_table_ptr[number];
        node_use_record_t* usage = &(*esp_node_usage)[number];
        const esp_node_view seen =
            view->node(view->context, number, as_if_idle ? 0 : usage->alloc_memory);
        if (!node || !seen.allowed || (seen.rule && seen.rule->cores != node->tot_cores)) {
            bit_clear(nodes, number);
            continue;
        }
        if (!seen.rule && applied->core_spec == NO_VAL16) continue;

        esp_viewed_node* viewed = &applied->nodes[applied->node_count++];
        *viewed = (esp_viewed_node){number,
                                    seen.rule,
                                    NULL,
                                    node->node_spec_bitmap,
                                    node->mem_spec_limit,
                                    usage->alloc_memory,
                                    node->gres_list,
                                    node->cpus_efctv,
                                    usage->node_state};
        viewed->usable = shared_usable_cores(applied, &recent, viewed);
        node->node_spec_bitmap = viewed->usable;
        node->cpus_efctv = bit_set_count(viewed->usable) * node->tpc;
        if (node->cpus_efctv == 0) bit_clear(nodes, number);
        if (!seen.rule) continue;
        if (slurm_conf.select_type_param & CR_MEMORY) {
            const uint64_t rest = node->real_memory - MIN(seen.memory_mb, node->real_memory);
            node->mem_spec_limit = MAX(node->mem_spec_limit, rest);
            usage->alloc_memory = seen.used_memory_mb;
            if (node->mem_spec_limit >= node->real_memory) bit_clear(nodes, number);
        }
        if (hide_gres && seen.rule->barred_count > 0 && node->gres_list &&
            gres_node_state_list_has_alloc_gres(node->gres_list)) {
            node->gres_list = NULL;
        }
    }
}

static int by_number(const void* number, const void* node) {
    const uint32_t wanted = *(const uint32_t*)number;
    const uint32_t here = ((const esp_viewed_node*)node)->number;
    return (wanted > here) - (wanted < here);
}

const esp_viewed_node* esp_view_find(const esp_applied_view* applied, uint32_t number) {
    if (applied->node_count == 0) return NULL;
    return bsearch(&number, applied->nodes, applied->node_count, sizeof(esp_viewed_node),
                   by_number);
}

static bool holds_usable_core(const esp_holding_cursor* at, const esp_viewed_node* viewed) {
    for (int core = 0; core < MIN(at->cores, bit_size(viewed->usable)); core++) {
        if (bit_test(viewed->usable, core) &&
            bit_test(at->resources->core_bitmap, at->first_core + core)) {
            return true;
        }
    }
    return false;
}

static bool oversubscribes(const part_record_t* partition) {
    return (partition->max_share & ~SHARED_FORCE) > 1;
}

// Slurm keeps jobs that share cores and jobs that do not on separate nodes. Across a pool's line
// there is no need to.
static void hide_sharing_partitions(esp_applied_view* applied) {
    for (part_res_record_t* part = *esp_partition_usage; part; part = part->next) {
        if (!part->row || !oversubscribes(part->part_ptr)) continue;
        esp_rebuild_rows();
        for (int row = 0; row < part->num_rows; row++) {
            bitstr_t** cores = part->row[row].row_bitmap;
            for (size_t at = 0; cores && at < applied->node_count; at++) {
                const esp_viewed_node* viewed = &applied->nodes[at];
                bitstr_t* held = cores[viewed->number];
                if (held && viewed->rule && bit_size(held) == bit_size(viewed->usable) &&
                    !bit_overlap_any(held, viewed->usable)) {
                    CHANGE(applied, cores[viewed->number], NULL);
                }
            }
        }
    }
}

// Whatever is hidden from the totals must be hidden from the jobs as well, or Slurm would take it
// out of the totals a second time when it looks ahead.
static void hide_running_job(esp_applied_view* applied, job_record_t* running, bool viewer_shares) {
    const esp_view* view = applied->view;
    job_resources_t* resources = running->job_resrcs;
    bool state_hidden = false;
    for (esp_holding_cursor at = esp_holdings_of(running); esp_next_holding(&at);) {
        const esp_viewed_node* viewed = esp_view_find(applied, at.number);
        if (!viewed || !viewed->rule) continue;
        if (resources->memory_allocated) {
            const uint64_t held = resources->memory_allocated[at.host];
            const uint64_t seen =
                view->seen_memory(view->context, running->job_id, at.number, held);
            if (seen != held) CHANGE(applied, resources->memory_allocated[at.host], seen);
        }
        if (running->gres_list_alloc && viewed->gres_list &&
            !node_record_table_ptr[at.number]->gres_list) {
            CHANGE(applied, running->gres_list_alloc, NULL);
        }
        uint16_t* state = &(*esp_node_usage)[at.number].node_state;
        if (viewer_shares && IS_JOB_RUNNING(running) && resources->node_req == NODE_CR_ONE_ROW &&
            *state >= NODE_CR_ONE_ROW && !holds_usable_core(&at, viewed)) {
            *state -= NODE_CR_ONE_ROW;
            state_hidden = true;
        }
    }
    if (state_hidden) CHANGE(applied, resources->node_req, NODE_CR_AVAILABLE);
}

esp_applied_view esp_view_apply(const esp_view* view, job_record_t* job, bitstr_t* nodes,
                                uint16_t mode, bool looks_ahead) {
    esp_job_details* details = job->details;
    esp_applied_view applied = {
        .view = view,
        .job = job,
        .whole_node = details->whole_node,
        .own_core_spec = details->core_spec,
        .core_spec = view->core_spec ? *view->core_spec : details->core_spec,
        .pn_min_memory = details->pn_min_memory};
    if (view->all_cores) ESP_TAKE_WHOLE_NODES(details);
    if (view->all_memory && esp_memory_is_default(job)) details->pn_min_memory = 0;
    if (!view->node) return applied;

    applied.bitmaps = list_create(free_bitmap);
    applied.undo = list_create(xfree_ptr);
    details->core_spec = NO_VAL16;
    view_nodes(&applied, nodes, mode == SELECT_MODE_TEST_ONLY);
    if (mode == SELECT_MODE_TEST_ONLY || applied.node_count == 0) return applied;

    hide_sharing_partitions(&applied);
    const bool viewer_shares = (job->part_ptr->max_share & SHARED_FORCE) ||
                               (oversubscribes(job->part_ptr) && details->share_res == 1);
    if (!looks_ahead && !viewer_shares) return applied;
    esp_list_iterator* each = list_iterator_create(job_list);
    for (job_record_t* other; (other = list_next(each));) {
        if (IS_JOB_RUNNING(other) || IS_JOB_SUSPENDED(other)) {
            hide_running_job(&applied, other, viewer_shares);
        }
    }
    list_iterator_destroy(each);
    return applied;
}

void esp_view_undo(esp_applied_view* applied) {
    for (undo_entry* entry; applied->undo && (entry = list_pop(applied->undo));) {
        memcpy(entry->field, &entry->value, entry->size);
        xfree(entry);
    }
    for (size_t at = 0; at < applied->node_count; at++) {
        const esp_viewed_node* viewed = &applied->nodes[at];
        node_record_t* node = node_record_table_ptr[viewed->number];
        node->node_spec_bitmap = viewed->spec_bitmap;
        node->mem_spec_limit = viewed->mem_spec_limit;
        node->cpus_efctv = viewed->cpus_efctv;
        node->gres_list = viewed->gres_list;
        (*esp_node_usage)[viewed->number].alloc_memory = viewed->alloc_memory;
        (*esp_node_usage)[viewed->number].node_state = viewed->node_state;
    }
    esp_job_details* details = applied->job->details;
    details->whole_node = applied->whole_node;
    details->core_spec = applied->own_core_spec;
    if (applied->view->all_memory) details->pn_min_memory = applied->pn_min_memory;
    FREE_NULL_LIST(applied->undo);
    FREE_NULL_LIST(applied->bitmaps);
    xfree(applied->nodes);
}

static int is_in_the_way(void* job, void* applied) {
    for (esp_holding_cursor at = esp_holdings_of(job); esp_next_holding(&at);) {
        const esp_viewed_node* viewed = esp_view_find(applied, at.number);
        if (!viewed || holds_usable_core(&at, viewed)) return true;
    }
    return false;
}

esp_list* esp_view_useful_victims(const esp_applied_view* applied, esp_list* jobs) {
    esp_list* useful = list_create(NULL);
    esp_list_iterator* each = list_iterator_create(jobs);
    for (job_record_t* job; (job = list_next(each));) {
        if (job->het_job_list
                ? list_find_first(job->het_job_list, is_in_the_way, (void*)applied) != NULL
                : is_in_the_way(job, (void*)applied)) {
            list_append(useful, job);
        }
    }
    list_iterator_destroy(each);
    if (list_count(useful) == 0) FREE_NULL_LIST(useful);
    return useful;
}
