// SPDX-License-Identifier: GPL-2.0-or-later
// Most of the time of Slurm's job test goes into _can_job_run_on_node(), for nodes that are never
// chosen. The forecast works out the same, roughly and quickly. It may promise too much, which
// Slurm's own figures then show, but it must never promise too little.

#include "slurm/controller/offer/private.h"
#include "slurm/controller/view/private.h"

enum { most_words = 16, most_rows = 64, most_gres = 8, remembered_rules = 8 };

// The bits of a bitstr_t, which follow a magic number and the size. Calling bit_test() and its kin
// for each node would double the time.
static const uint64_t* words_of(const bitstr_t* bitmap) {
    return (const uint64_t*)bitmap + 2;
}

static bool bitmaps_are_as_expected(void) {
    bitstr_t* sample = bit_alloc(70);
    bit_set(sample, 67);
    const bool expected = sample[1] == 70 && words_of(sample)[0] == 0 && words_of(sample)[1] == 8;
    FREE_NULL_BITMAP(sample);
    return expected;
}

typedef struct {
    const esp_core_rule* rule;
    uint64_t barred[most_words];
} rule_mask;

typedef struct {
    const job_record_t* job;
    bool as_if_idle;
    bool exclusive;
    uint32_t threads_per_core;  // the most that the job may use
    uint32_t least_cpus;        // on one node
    uint32_t cpu_unit;
    bool counts_memory;
    bool divides_memory;
    uint64_t memory;  // as in pn_min_memory
    const gres_state_t* by_job;
    const gres_state_t* gres[most_gres];
    size_t gres_count;
    bitstr_t** rows[most_rows];  // by node: the cores in use
    size_t row_count;
    rule_mask masks[remembered_rules];
} forecast;

static bool collect_rows(forecast* all) {
    esp_rebuild_rows();
    for (const part_res_record_t* part = *esp_partition_usage; part; part = part->next) {
        for (int row = 0; part->row && row < part->num_rows; row++) {
            if (!part->row[row].row_bitmap) continue;
            if (all->row_count == most_rows) return false;
            all->rows[all->row_count++] = part->row[row].row_bitmap;
        }
    }
    return true;
}

static int is_cpus_per_gpu(void* setting, void* unused) {
    (void)unused;
    return ((const job_defaults_t*)setting)->type == JOB_DEF_CPU_PER_GPU;
}

static uint64_t default_cpus_per_gpu(const job_record_t* job) {
    esp_list* const lists[] = {job->part_ptr->job_defaults_list, slurm_conf.job_defaults_list};
    for (size_t at = 0; at < 2; at++) {
        const job_defaults_t* found =
            lists[at] ? list_find_first(lists[at], is_cpus_per_gpu, NULL) : NULL;
        if (found) return found->value;
    }
    return 0;
}

// False if there is no telling what the job's GRES need. _set_gpu_defaults() applies DefCpuPerGPU
// and DefMemPerGPU only during Slurm's own test and leaves them in the job, so those found there
// may be another partition's.
static bool collect_gres(forecast* all) {
    const job_record_t* job = all->job;
    if (!job->gres_list_req) return true;
    const bool has_defaults = job->part_ptr->job_defaults_list || slurm_conf.job_defaults_list;
    if (has_defaults || job->mem_per_tres) all->counts_memory &= !!(job->bit_flags & JOB_MEM_SET);
    all->by_job = esp_gres_by_job(job);
    bool foreseeable = true;
    esp_list_iterator* each = list_iterator_create(job->gres_list_req);
    for (const gres_state_t* asked; foreseeable && (asked = list_next(each));) {
        const gres_job_state_t* wanted = asked->gres_data;
        const bool of_another_partition = wanted->def_cpus_per_gres && !wanted->cpus_per_gres &&
                                          wanted->def_cpus_per_gres != default_cpus_per_gpu(job);
        foreseeable = all->gres_count < most_gres && !of_another_partition &&
                      !(has_defaults && wanted->gres_per_task);
        if (foreseeable) all->gres[all->gres_count++] = asked;
    }
    list_iterator_destroy(each);
    return foreseeable;
}

static void read_job(forecast* all, const esp_view* view) {
    const esp_job_details* details = all->job->details;
    const uint16_t parameters = esp_select_parameters(all->job->part_ptr);
    const uint32_t task_cpus = MAX(given16(details->cpus_per_task), 1);
    uint32_t tasks = given16(details->ntasks_per_node);
    if (!tasks && details->max_nodes == 1) tasks = given32(details->num_tasks);
    all->least_cpus = MAX(MAX(tasks, 1) * task_cpus, given32(details->pn_min_cpus));
    all->cpu_unit = esp_cpu_unit(details);
    const uint32_t threads = details->mc_ptr ? given16(details->mc_ptr->threads_per_core) : 0;
    // Under CR_ONE_TASK_PER_CORE, Slurm may count every thread for the CPUs that go with a GPU,
    // whatever --threads-per-core says.
    const bool overruled = all->job->gres_list_req && (parameters & CR_ONE_TASK_PER_CORE);
    all->threads_per_core = threads && !overruled ? threads : UINT16_MAX;
    all->exclusive = ESP_TAKES_WHOLE_NODES(details) || (view && view->all_cores);
    all->counts_memory = parameters & CR_MEMORY;
    all->divides_memory = esp_view_divides_memory(all->job);
    const bool all_memory = view && view->all_memory && esp_memory_is_default(all->job);
    all->memory = all_memory ? 0 : details->pn_min_memory;
}

static const uint64_t* barred_by(forecast* all, const esp_core_rule* rule) {
    rule_mask* mask = &all->masks[(uintptr_t)rule / sizeof *rule % remembered_rules];
    if (mask->rule == rule) return mask->barred;
    *mask = (rule_mask){.rule = rule};
    for (size_t at = 0; at < rule->barred_count; at++) {
        mask->barred[rule->barred[at] / 64] |= UINT64_C(1) << rule->barred[at] % 64;
    }
    return mask->barred;
}

static uint64_t word_at(const bitstr_t* bitmap, int word, uint64_t otherwise) {
    return bitmap && bitmap[1] > 64 * word ? words_of(bitmap)[word] : otherwise;
}

typedef struct {
    uint32_t usable;
    uint32_t free;
} core_counts;

static core_counts count_cores(forecast* all, const node_record_t* node,
                               const esp_core_rule* rule) {
    const uint64_t* barred = rule ? barred_by(all, rule) : NULL;
    core_counts counts = {0};
    for (int word = 0, left = node->tot_cores; left > 0; word++, left -= 64) {
        uint64_t cores = left < 64 ? (UINT64_C(1) << left) - 1 : UINT64_MAX;
        cores &= word_at(node->node_spec_bitmap, word, UINT64_MAX);
        if (barred) cores &= ~barred[word];
        counts.usable += __builtin_popcountll(cores);
        for (size_t row = 0; row < all->row_count; row++) {
            cores &= ~word_at(all->rows[row][node->index], word, 0);
        }
        counts.free += __builtin_popcountll(cores);
    }
    return counts;
}

static uint32_t within_memory(const forecast* all, uint32_t cpus, uint64_t size, uint64_t used) {
    const uint64_t free_mb = size - MIN(size, used);
    const uint64_t wanted = all->memory & ~MEM_PER_CPU;
    if (wanted == 0) return used > 0 && all->memory == 0 ? 0 : cpus;
    if (!(all->memory & MEM_PER_CPU)) return wanted > free_mb ? 0 : cpus;
    return wanted <= UINT32_MAX && wanted * cpus <= free_mb ? cpus : MIN(cpus, free_mb / wanted);
}

static int is_of_kind(void* gres, void* plugin_id) {
    return ((const gres_state_t*)gres)->plugin_id == *(const uint32_t*)plugin_id;
}

static uint64_t free_gres(const forecast* all, const node_record_t* node,
                          const gres_state_t* asked) {
    uint32_t kind = asked->plugin_id;
    const gres_state_t* found =
        node->gres_list ? list_find_first(node->gres_list, is_of_kind, &kind) : NULL;
    if (!found) return 0;
    const gres_node_state_t* have = found->gres_data;
    const gres_job_state_t* wanted = asked->gres_data;
    const bool untouched = all->as_if_idle || have->no_consume;
    const uint64_t left =
        have->gres_cnt_avail - (untouched ? 0 : MIN(have->gres_cnt_alloc, have->gres_cnt_avail));
    if (!wanted->type_name || have->type_cnt == 0) return left;
    uint64_t of_type = 0;
    for (int type = 0; type < have->type_cnt; type++) {
        if (have->type_id[type] != wanted->type_id) continue;
        const uint64_t size = have->type_cnt_avail[type];
        of_type += size - (untouched ? 0 : MIN(have->type_cnt_alloc[type], size));
    }
    return MIN(left, of_type);
}

// False if the node is of no use.
static bool foresee(forecast* all, const node_record_t* node, const esp_view* view,
                    bool marks_are_current, esp_candidate* candidate) {
    uint64_t memory = node->real_memory - MIN(node->mem_spec_limit, node->real_memory);
    uint64_t used = all->as_if_idle ? 0 : (*esp_node_usage)[node->index].alloc_memory;
    esp_node_view seen = {.allowed = true};
    if (view && view->node) seen = view->node(view->context, node->index, used);
    if (!seen.allowed || (seen.rule && seen.rule->cores != node->tot_cores)) return false;
    if (seen.rule && all->divides_memory) {
        memory = MIN(memory, seen.memory_mb);
        used = seen.used_memory_mb;
    }
    const core_counts cores = count_cores(all, node, seen.rule);
    if (all->exclusive && cores.free < cores.usable) return false;
    uint32_t cpus = cores.free * MIN(node->tpc, all->threads_per_core);
    if (cpus < all->least_cpus) return false;
    if (all->counts_memory) cpus = within_memory(all, cpus, memory, used);
    *candidate = esp_candidate_on(all->job, node, all->exclusive, marks_are_current);
    candidate->cpus = candidate->most_cpus = cpus;
    candidate->free_cpus = cores.free * node->tpc;
    candidate->idle = cores.free == cores.usable;
    if (seen.rule) candidate->cores = cores.usable;
    for (size_t at = 0; at < all->gres_count; at++) {
        const gres_state_t* asked = all->gres[at];
        esp_limit_by_gres(all->job, asked, free_gres(all, node, asked), asked == all->by_job,
                          candidate);
    }
    if (all->cpu_unit > 1) candidate->cpus -= candidate->cpus % all->cpu_unit;
    return cpus > 0;
}

// Slurm's node_record_t are scattered over megabytes, and waiting for them is most of the time.
static void prefetch(const forecast* all, int number) {
    const node_record_t* node = node_record_table_ptr[number];
    if (!node) return;
    const void* const fields[] = {
        &node->config_ptr,     &node->cpus_efctv,       &node->gres_list,
        &node->mem_spec_limit, &node->node_spec_bitmap, &node->real_memory,
        &node->sched_weight,   &node->tot_cores,        &node->index};
    for (size_t at = 0; at < sizeof fields / sizeof *fields; at++) __builtin_prefetch(fields[at]);
    for (size_t row = 0; row < all->row_count; row++) __builtin_prefetch(all->rows[row][number]);
}

// The forecast covers only the first step of _job_test() in cons_tres, which looks at idle cores.
// Where jobs may share cores, that goes on to offer busy ones.
static bool is_foreseeable(const job_record_t* job) {
    const esp_job_details* details = job->details;
    const uint16_t share = job->part_ptr->max_share;
    return !(slurm_conf.preempt_mode & PREEMPT_MODE_GANG) && !(share & SHARED_FORCE) &&
           !(share > 1 && details->share_res == 1) && !details->overcommit &&
           details->core_spec == NO_VAL16 && job->req_switch == 0 &&
           (esp_select_parameters(job->part_ptr) & (CR_CORE | CR_CPU | CR_SOCKET)) &&
           bitmaps_are_as_expected();
}

ssize_t esp_offer_forecast(const esp_offer* offer, const esp_view* view, bool as_if_idle,
                           bool marks_are_current, esp_candidate* candidates) {
    if (!is_foreseeable(offer->job)) return -1;
    forecast all = {.job = offer->job, .as_if_idle = as_if_idle};
    read_job(&all, view);
    if (!collect_gres(&all) || (!as_if_idle && !collect_rows(&all))) return -1;
    ssize_t count = 0;
    const int limit = (int)MIN(bit_size(offer->nodes), node_record_count);
    for (int number = 0; number < limit; number++) {
        if (!(words_of(offer->nodes)[number / 64] >> number % 64 & 1)) continue;
        if (number + 8 < limit) prefetch(&all, number + 8);
        const node_record_t* node = node_record_table_ptr[number];
        if (!node) continue;
        if (node->tot_cores > 64 * most_words) return -1;
        if (foresee(&all, node, view, marks_are_current, &candidates[count])) count++;
    }
    return count;
}
