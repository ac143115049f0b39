// SPDX-License-Identifier: GPL-2.0-or-later
// Finishes the job_resources_t that Slurm has made under a view, before Slurm counts it as in use.

#include "slurm/controller/job_test/private.h"
#include "slurm/controller/view/private.h"

// By an advance reservation: another's has it, or the job's own lacks it.
static bool core_is_closed(const esp_job_test* test, int number, uint32_t core) {
    if (!CORES_ARE_RESERVED(test)) return false;
#if ESP_SINCE(23, 11)
    bitstr_t* closed = test->reserved->exc_cores[number];
    const bitoff_t bit = core;
#else
    bitstr_t* closed = test->reserved;
    const bitoff_t bit = cr_get_coremap_offset(number) + core;
#endif
    return closed && bit < bit_size(closed) && bit_test(closed, bit);
}

static bool core_is_free(int number, uint32_t core) {
    for (const part_res_record_t* part = *esp_partition_usage; part; part = part->next) {
        for (int row = 0; part->row && row < part->num_rows; row++) {
            bitstr_t** cores = part->row[row].row_bitmap;
            if (cores && cores[number] && bit_test(cores[number], core)) return false;
        }
    }
    return true;
}

static int has_core_affinity(void* gres, void* unused) {
    (void)unused;
    const gres_node_state_t* state = ((const gres_state_t*)gres)->gres_data;
    for (int at = 0; state && state->topo_core_bitmap && at < state->topo_cnt; at++) {
        bitstr_t* near = state->topo_core_bitmap[at];
        if (near && bit_ffc(near) >= 0) return true;
    }
    return false;
}

static bool asks_for_sockets(const job_record_t* job) {
    const multi_core_data_t* asked = job->details->mc_ptr;
    return job->tres_per_socket ||
           (asked && (given16(asked->sockets_per_node) || given16(asked->cores_per_socket) ||
                      given16(asked->ntasks_per_socket)));
}

// Whether Slurm chose the job's sockets for its options or its GPUs, so that it must keep them.
static bool sockets_matter(const job_record_t* job, const node_record_t* node) {
    return asks_for_sockets(job) || (job->gres_list_req && node->gres_list &&
                                     list_find_first(node->gres_list, has_core_affinity, NULL));
}

static bool is_among(uint32_t core, const uint32_t* cores, size_t count) {
    for (size_t at = 0; at < count; at++) {
        if (cores[at] == core) return true;
    }
    return false;
}

// A member takes its own cores first, and leaves the others to those who have no choice. A
// borrower takes those of its lenders last.
typedef enum { own_core, common_core, lent_core } core_rank;

static core_rank rank_of(const esp_core_rule* rule, uint32_t core) {
    if (is_among(core, rule->preferred, rule->preferred_count)) return own_core;
    return is_among(core, rule->lent, rule->lent_count) ? lent_core : common_core;
}

// Gives up a core of a later rank for this one. Cores are alike to Slurm but for their socket.
static void move_to(const esp_job_test* test, uint32_t to, bool keep_socket,
                    const esp_holding_cursor* at, const esp_viewed_node* viewed) {
    const uint32_t socket_size = node_record_table_ptr[at->number]->cores;
    bitstr_t* held = at->resources->core_bitmap;
    if (bit_test(held, at->first_core + to) || !bit_test(viewed->usable, to) ||
        !core_is_free(at->number, to) || core_is_closed(test, at->number, to)) {
        return;
    }
    for (uint32_t from = at->cores; from-- > 0;) {
        if (!bit_test(held, at->first_core + from) ||
            (keep_socket && from / socket_size != to / socket_size) ||
            rank_of(viewed->rule, from) <= rank_of(viewed->rule, to)) {
            continue;
        }
        bit_clear(held, at->first_core + from);
        bit_set(held, at->first_core + to);
        return;
    }
}

static void move_to_preferred_cores(const esp_job_test* test, const esp_holding_cursor* at,
                                    const esp_viewed_node* viewed) {
    const job_record_t* job = test->job;
    const esp_core_rule* rule = viewed->rule;
    if (rule->preferred_count == 0 && rule->lent_count == 0) return;
    const bool keep_socket = sockets_matter(job, node_record_table_ptr[at->number]);
    for (size_t next = 0; next < rule->preferred_count; next++)
        move_to(test, rule->preferred[next], keep_socket, at, viewed);
    // A core beside the job's GPU is better than any other.
    if (keep_socket && rule->preferred_are_near_its_gpus && !asks_for_sockets(job)) {
        for (size_t next = 0; next < rule->preferred_count; next++)
            move_to(test, rule->preferred[next], false, at, viewed);
    }
    for (int core = 0; rule->lent_count > 0 && core < at->cores; core++)
        move_to(test, core, keep_socket, at, viewed);
}

static void take_all_memory(const esp_holding_cursor* at) {
    const node_record_t* node = node_record_table_ptr[at->number];
    const uint64_t taken = node->mem_spec_limit + (*esp_node_usage)[at->number].alloc_memory;
    uint64_t* held = &at->resources->memory_allocated[at->host];
    if (taken < node->real_memory) *held = MAX(*held, node->real_memory - taken);
}

static bool holds_barred_core(const esp_holding_cursor* at, const esp_core_rule* rule) {
    for (size_t next = 0; next < rule->barred_count; next++) {
        if (bit_test(at->resources->core_bitmap, at->first_core + rule->barred[next])) return true;
    }
    return false;
}

// Slurm may lay a job that oversubscribes over others, but only idle cores are lent.
static bool shares_a_lent_core(const esp_holding_cursor* at, const esp_core_rule* rule) {
    for (size_t next = 0; next < rule->lent_count; next++) {
        const uint32_t core = rule->lent[next];
        if (bit_test(at->resources->core_bitmap, at->first_core + core) &&
            !core_is_free(at->number, core)) {
            return true;
        }
    }
    return false;
}

// Where the job_resources_t is marked as whole nodes, _handle_job_res() counts every core of them
// as in use, and the job is charged --mem-per-gpu for every GPU. Beside a pool the mark must go.
static void mark_as_shared(const esp_applied_view* applied) {
    const job_record_t* job = applied->job;
    job_resources_t* resources = job->job_resrcs;
    if (resources->node_req == NODE_CR_RESERVED) resources->node_req = NODE_CR_ONE_ROW;
    if (!ESP_TAKES_WHOLE_NODES(resources)) return;
    resources->whole_node &= ~WHOLE_NODE_REQUIRED;
    esp_complete_gres_of_tasks(job);
    if (applied->divides_memory && !(job->bit_flags & JOB_MEM_SET))
        esp_set_memory_by_gres(job->gres_list_req, resources);
}

esp_allocation esp_view_settle(const esp_applied_view* applied, const esp_job_test* test) {
    const job_record_t* job = applied->job;
    esp_allocation allocation = {
        .exists = true,
        .takes_all_cores = ESP_TAKES_WHOLE_NODES(job->details),
        .takes_whole_nodes = applied->view->all_memory,
        .omits_specialised_threads = applied->view->node && applied->core_spec != NO_VAL16 &&
                                     (applied->core_spec & CORE_SPEC_THREAD)};
    for (esp_holding_cursor at = esp_holdings_of(job); esp_next_holding(&at);) {
        const esp_viewed_node* viewed = esp_view_find(applied, at.number);
        if (!esp_is_beside_a_pool(viewed)) continue;
        if (holds_barred_core(&at, viewed->rule)) return (esp_allocation){.exists = false};
        allocation.leaves_cores = true;
    }
    if (allocation.leaves_cores) mark_as_shared(applied);

    const bool all_memory = allocation.takes_whole_nodes && applied->divides_memory &&
                            !esp_memory_is_capped(job->part_ptr);
    for (esp_holding_cursor at = esp_holdings_of(job); esp_next_holding(&at);) {
        const esp_viewed_node* viewed = esp_view_find(applied, at.number);
        if (viewed && viewed->rule) move_to_preferred_cores(test, &at, viewed);
        if (viewed && viewed->rule && shares_a_lent_core(&at, viewed->rule))
            return (esp_allocation){.exists = false};
        if (all_memory && at.resources->memory_allocated) take_all_memory(&at);
    }
    return allocation;
}
