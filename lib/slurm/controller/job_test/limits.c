// SPDX-License-Identifier: GPL-2.0-or-later
// Once nodes are chosen, Slurm's select_nodes() holds the choice against the limits of the job's
// QOS and associations, and leaves the job waiting if it passes one. This asks the same beforehand.

#include "slurm/controller/job_test/private.h"
#include "src/slurmctld/acct_policy.h"

#if ESP_SINCE(24, 5)
#include "src/stepmgr/gres_stepmgr.h"
#define ADD_ALL_GRES_OF_NODE gres_stepmgr_job_select_whole_node
#define COUNT_GRES gres_stepmgr_set_job_tres_cnt
#else
#include "src/slurmctld/gres_ctld.h"
#define ADD_ALL_GRES_OF_NODE gres_ctld_job_select_whole_node
#define COUNT_GRES gres_ctld_set_job_tres_cnt
#endif

// As select_nodes() takes it.
#if ESP_SINCE(23, 11)
#define QOS_LOCK_LEVEL WRITE_LOCK
#else
#define QOS_LOCK_LEVEL READ_LOCK
#endif

static bool wakes_too_many_nodes(bitstr_t* nodes) {
#if ESP_SINCE(24, 5)
    if (max_powered_nodes == NO_VAL || !bit_overlap_any(nodes, power_down_node_bitmap))
        return false;
    bitstr_t* awake = bit_copy(nodes);
    bit_and(awake, power_down_node_bitmap);
    bit_or(awake, power_up_node_bitmap);
    const bool too_many = (uint32_t)bit_set_count(awake) > max_powered_nodes;
    FREE_NULL_BITMAP(awake);
    return too_many;
#else
    (void)nodes;
    return false;
#endif
}

// Null unless the job is to get all that its nodes have.
static esp_list* gres_of_whole_nodes(const esp_job_test* test) {
    esp_list* gres = NULL;
    if (!test->allocation.takes_all_cores || test->allocation.leaves_cores) return NULL;
    for (int number = 0; number < node_record_count; number++) {
        node_record_t* node = node_record_table_ptr[number];
        if (node && node->gres_list && bit_test(test->nodes, number))
            ADD_ALL_GRES_OF_NODE(&gres, node->gres_list, test->job->job_id, node->name);
    }
    return gres;
}

// Slurm's check writes a reason for waiting into the job, which is taken back here.
static bool is_allowed(job_record_t* job, uint64_t* amounts) {
    const uint32_t reason = job->state_reason;
    char* const words = job->state_desc;
    job->state_desc = NULL;
    const bool allowed = acct_policy_job_runnable_post_select(job, amounts, true);
    xfree(job->state_desc);
    job->state_desc = words;
    job->state_reason = reason;
    return allowed;
}

bool esp_test_is_within_limits(const esp_job_test* test) {
    job_record_t* job = test->job;
    if (test->mode != SELECT_MODE_RUN_NOW) return true;
    if (wakes_too_many_nodes(test->nodes)) return false;
    if (!(accounting_enforce & ACCOUNTING_ENFORCE_LIMITS) || !job->tres_req_cnt) return true;

    esp_list* whole_gres = gres_of_whole_nodes(test);
    esp_list* gres = whole_gres ? whole_gres : job->gres_list_req;
    const uint32_t nodes = bit_set_count(test->nodes);
    const uint32_t cpus = job->total_cpus ? job->total_cpus : job->details->min_cpus;
    uint64_t* amounts = xcalloc(slurmctld_tres_cnt, sizeof *amounts);
    memcpy(amounts, job->tres_req_cnt, slurmctld_tres_cnt * sizeof *amounts);
    amounts[TRES_ARRAY_NODE] = nodes;
    amounts[TRES_ARRAY_CPU] = cpus;
    amounts[TRES_ARRAY_MEM] = job_get_tres_mem(
        job->job_resrcs, job->details->pn_min_memory, cpus, nodes, job->part_ptr, gres,
        job->bit_flags & JOB_MEM_SET, job_get_sockets_per_node(job), job->details->num_tasks);

    assoc_mgr_lock_t locks = {.assoc = READ_LOCK, .qos = QOS_LOCK_LEVEL, .tres = READ_LOCK};
    assoc_mgr_lock(&locks);
    COUNT_GRES(gres, nodes, amounts, true);
    amounts[TRES_ARRAY_BILLING] = (uint64_t)assoc_mgr_tres_weighted(
        amounts, job->part_ptr->billing_weights, slurm_conf.priority_flags, true);
    const bool allowed = is_allowed(job, amounts);
    assoc_mgr_unlock(&locks);
    xfree(amounts);
    FREE_NULL_LIST(whole_gres);
    return allowed;
}
