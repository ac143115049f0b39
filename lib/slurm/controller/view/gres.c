// SPDX-License-Identifier: GPL-2.0-or-later
// For an exclusive job with --gres-flags=enforce-binding, Slurm spreads the tasks over the sockets
// without regard to their GPUs, and may pick too few GPUs. That goes unnoticed in stock Slurm,
// where job_res_add_job() gives such a job all that the node has. Beside a pool the job runs as a
// shared one, so the missing GPUs are added here.

#include "slurm/controller/view/private.h"

static bool is_near_the_job(const esp_holding_cursor* at, bitstr_t* near) {
    return !near || esp_holds_any_of(at, near);
}

// Returns how many it added, `count` at most.
static uint64_t add_devices(gres_job_state_t* wanted, const gres_node_state_t* have,
                            const esp_holding_cursor* at, uint64_t count) {
    bitstr_t* picked = wanted->gres_bit_select[at->number];
    if (!picked || !have->gres_bit_alloc || !have->topo_gres_bitmap) return 0;
    uint64_t added = 0;
    for (int group = 0; group < have->topo_cnt; group++) {
        bitstr_t* devices = have->topo_gres_bitmap[group];
        if (!devices || bit_size(devices) != bit_size(picked) ||
            (wanted->type_name && have->topo_type_id[group] != wanted->type_id) ||
            !is_near_the_job(at, have->topo_core_bitmap ? have->topo_core_bitmap[group] : NULL)) {
            continue;
        }
        for (int device = 0; device < bit_size(picked) && added < count; device++) {
            if (!bit_test(devices, device) || bit_test(picked, device) ||
                bit_test(have->gres_bit_alloc, device)) {
                continue;
            }
            bit_set(picked, device);
            added++;
        }
    }
    wanted->gres_cnt_node_select[at->number] += added;
    wanted->total_gres += added;
    return added;
}

static void complete_kind(const job_record_t* job, gres_state_t* asked) {
    gres_job_state_t* wanted = asked->gres_data;
    if (!wanted->gres_bit_select || !wanted->gres_cnt_node_select ||
        gres_id_shared(asked->config_flags)) {
        return;
    }
    uint64_t missing = wanted->gres_per_task * given32(job->details->num_tasks);
    for (esp_holding_cursor at = esp_holdings_of(job); esp_next_holding(&at);)
        missing -= MIN(missing, wanted->gres_cnt_node_select[at.number]);
    for (esp_holding_cursor at = esp_holdings_of(job); missing > 0 && esp_next_holding(&at);) {
        esp_list* of_node = node_record_table_ptr[at.number]->gres_list;
        const gres_state_t* found =
            of_node ? list_find_first(of_node, gres_find_id, &asked->plugin_id) : NULL;
        const uint64_t due = wanted->gres_per_task * at.resources->tasks_per_node[at.host];
        const uint64_t lacking = due - MIN(due, wanted->gres_cnt_node_select[at.number]);
        if (found) missing -= add_devices(wanted, found->gres_data, &at, MIN(missing, lacking));
    }
}

void esp_complete_gres_of_tasks(const job_record_t* job) {
    if (!job->gres_list_req || !job->job_resrcs->tasks_per_node) return;
    esp_list_iterator* each = list_iterator_create(job->gres_list_req);
    for (gres_state_t* asked; (asked = list_next(each));) complete_kind(job, asked);
    list_iterator_destroy(each);
}
