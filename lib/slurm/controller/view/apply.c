// SPDX-License-Identifier: GPL-2.0-or-later
// Makes each node look to Slurm as if it had only the cores and the memory that the job may use.
// All under the controller's node write lock.

#include <dlfcn.h>

#include "slurm/controller/job_test/private.h"
#include "slurm/controller/view/private.h"

node_use_record_t** esp_node_usage;
bool (*esp_set_memory_by_gres)(esp_list*, job_resources_t*);
part_res_record_t** esp_partition_usage;

// From 24.05 cons_tres brings its rows up to date only when it next reads them.
static void (*rebuild_rows)(part_res_record_t*);

bool esp_attach_usage(void* stock_plugin) {
    esp_node_usage = dlsym(stock_plugin, "select_node_usage");
    esp_partition_usage = dlsym(stock_plugin, "select_part_record");
    rebuild_rows = (void (*)(part_res_record_t*))dlsym(stock_plugin, "part_data_rebuild_rows");
    esp_set_memory_by_gres =
        (typeof(esp_set_memory_by_gres))dlsym(stock_plugin, "gres_select_util_job_mem_set");
    return esp_set_memory_by_gres && esp_node_usage && esp_partition_usage &&
           (rebuild_rows || !ESP_SINCE(24, 5));
}

void esp_rebuild_rows(void) {
    if (rebuild_rows) rebuild_rows(*esp_partition_usage);
}

typedef struct {
    void* field;
    size_t size;
    uint64_t value;
} undo_entry;

void esp_view_remember(esp_applied_view* applied, void* field, size_t size) {
    undo_entry* entry = xmalloc(sizeof *entry);
    *entry = (undo_entry){.field = field, .size = size};
    memcpy(&entry->value, field, size);
    list_push(applied->undo, entry);
}

typedef struct {
    void* thing;
    void (*release)(void*);
} owned_entry;

static void free_owned(void* entry) {
    owned_entry* owned = entry;
    owned->release(owned->thing);
    xfree(owned);
}

void* esp_view_own(esp_applied_view* applied, void* thing, void (*release)(void*)) {
    owned_entry* entry = xmalloc(sizeof *entry);
    *entry = (owned_entry){.thing = thing, .release = release};
    list_append(applied->owned, entry);
    return thing;
}

static void free_bitmap(void* bitmap) {
    bitstr_t* owned = bitmap;
    FREE_NULL_BITMAP(owned);
}

bitstr_t* esp_view_new_bitmap(esp_applied_view* applied, int size) {
    return esp_view_own(applied, bit_alloc(size), free_bitmap);
}

// cons_helpers_mark_avail_cores() does not go by node_spec_bitmap alone for a job with --core-spec.
// So the view hides the option from Slurm, and takes the job's specialised cores out here.
static bitstr_t* usable_cores(esp_applied_view* applied, const node_record_t* node,
                              const esp_core_rule* rule) {
    bitstr_t* usable = esp_view_new_bitmap(applied, node->tot_cores);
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

// Most nodes are like one of the last few, and can share its bitmap of usable cores. Making one for
// each node would take much of the view's time.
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
            esp_same_bitmap(other->spec_bitmap, node->node_spec_bitmap)) {
            return other->usable;
        }
    }
    recent->nodes[recent->count++ % room] = viewed;
    return usable_cores(applied, node, viewed->rule);
}

static void view_nodes(esp_applied_view* applied, bitstr_t* nodes) {
    const esp_view* view = applied->view;
    recent_kinds recent = {0};
    applied->nodes = xcalloc_nz(bit_set_count(nodes) + 1, sizeof(esp_viewed_node));
    for (int number = 0; (number = esp_next_bit(nodes, number)) >= 0; number++) {
        node_record_t* node = node_record_table_ptr[number];
        node_use_record_t* usage = &(*esp_node_usage)[number];
        const esp_node_view seen =
            view->node(view->context, number, applied->as_if_idle ? 0 : usage->alloc_memory);
        if (!node || !seen.allowed || (seen.rule && seen.rule->cores != node->tot_cores)) {
            bit_clear(nodes, number);
            continue;
        }
        if (!seen.rule && applied->core_spec == NO_VAL16) continue;

        esp_viewed_node* viewed = &applied->nodes[applied->node_count++];
        *viewed = (esp_viewed_node){.number = number,
                                    .rule = seen.rule,
                                    .spec_bitmap = node->node_spec_bitmap,
                                    .mem_spec_limit = node->mem_spec_limit,
                                    .alloc_memory = usage->alloc_memory,
                                    .hidden_gpus = seen.hidden_gpus,
                                    .cpus_efctv = node->cpus_efctv};
        viewed->usable = shared_usable_cores(applied, &recent, viewed);
        node->node_spec_bitmap = viewed->usable;
        node->cpus_efctv = bit_set_count(viewed->usable) * node->tpc;
        if (node->cpus_efctv == 0) bit_clear(nodes, number);
        if (seen.hidden_gpus) esp_view_hide_gpus(applied, node, seen.hidden_gpus);
        if (seen.rule && applied->divides_memory) {
            const uint64_t rest = node->real_memory - MIN(seen.memory_mb, node->real_memory);
            node->mem_spec_limit = MAX(node->mem_spec_limit, rest);
            usage->alloc_memory = seen.used_memory_mb;
            if (node->mem_spec_limit >= node->real_memory) bit_clear(nodes, number);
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

static esp_applied_view begin(const esp_view* view) {
    return (esp_applied_view){.view = view,
                              .core_spec = NO_VAL16,
                              .owned = list_create(free_owned),
                              .undo = list_create(xfree_ptr)};
}

esp_applied_view esp_view_apply_to_cores(const esp_view* view, bitstr_t* nodes) {
    esp_applied_view applied = begin(view);
    applied.as_if_idle = true;
    view_nodes(&applied, nodes);
    return applied;
}

esp_applied_view esp_view_apply(const esp_view* view, esp_job_test* test, uint16_t mode,
                                esp_view_depth depth) {
    job_record_t* job = test->job;
    esp_job_details* details = job->details;
    esp_applied_view applied = begin(view);
    applied.job = job;
    applied.as_if_idle = mode == SELECT_MODE_TEST_ONLY;
    applied.whole_node = details->whole_node;
    applied.share_res = details->share_res;
    applied.core_spec = details->core_spec;
    applied.pn_min_memory = details->pn_min_memory;
    applied.divides_memory = esp_view_divides_memory(job);

    if (view->all_cores) ESP_TAKE_WHOLE_NODES(details);
    if (view->all_memory) details->share_res = 0;
    if (view->all_memory && esp_memory_is_default(job)) details->pn_min_memory = 0;
    if (view->node) {
        details->core_spec = NO_VAL16;
        view_nodes(&applied, test->nodes);
    }
    if (mode != SELECT_MODE_TEST_ONLY) esp_view_jobs(&applied, test, depth);
    esp_view_partition_limits(&applied, mode);
    return applied;
}

void esp_view_undo(esp_applied_view* applied) {
    for (undo_entry* entry; (entry = list_pop(applied->undo));) {
        memcpy(entry->field, &entry->value, entry->size);
        xfree(entry);
    }
    for (size_t at = 0; at < applied->node_count; at++) {
        const esp_viewed_node* viewed = &applied->nodes[at];
        node_record_t* node = node_record_table_ptr[viewed->number];
        node->node_spec_bitmap = viewed->spec_bitmap;
        node->mem_spec_limit = viewed->mem_spec_limit;
        node->cpus_efctv = viewed->cpus_efctv;
        (*esp_node_usage)[viewed->number].alloc_memory = viewed->alloc_memory;
    }
    if (applied->job) {
        esp_job_details* details = applied->job->details;
        details->whole_node = applied->whole_node;
        details->share_res = applied->share_res;
        if (applied->view->node) details->core_spec = applied->core_spec;
        if (applied->view->all_memory) details->pn_min_memory = applied->pn_min_memory;
    }
    FREE_NULL_LIST(applied->undo);
    FREE_NULL_LIST(applied->owned);
    xfree(applied->nodes);
}
