// SPDX-License-Identifier: GPL-2.0-or-later
// To look ahead, _will_run_test() in cons_tres copies its tables, and tests the job again for each
// group of jobs that it takes out of them. Espalier knows which jobs have to end, so it makes the
// copy itself, with cons_tres's own functions, and has the job tested on that just once.

#include <dlfcn.h>

#include "slurm/controller/view/private.h"

static typeof(part_data_dup_res)* copy_partitions;
static typeof(part_data_destroy_res)* free_partitions;
static typeof(node_data_dup_use)* copy_nodes;
static typeof(node_data_destroy)* free_nodes;
static typeof(job_res_rm_job)* take_out;

#define FIND(pointer, name) (((pointer) = (typeof(pointer))dlsym(stock_plugin, #name)) != NULL)

bool esp_attach_future(void* stock_plugin) {
    return FIND(copy_partitions, part_data_dup_res) &&
           FIND(free_partitions, part_data_destroy_res) && FIND(copy_nodes, node_data_dup_use) &&
           FIND(free_nodes, node_data_destroy) && FIND(take_out, job_res_rm_job);
}

typedef struct {
    bitstr_t* nodes;
    bitstr_t* touched;  // those nodes, and all others of the jobs
    esp_list* jobs;
} leavers;

static int add_part(void* entry, void* context) {
    job_record_t* job = entry;
    leavers* all = context;
    if (!job || !(IS_JOB_RUNNING(job) || IS_JOB_SUSPENDED(job)) || !job->job_resrcs ||
        !job->job_resrcs->node_bitmap ||
        !bit_overlap_any(all->nodes, job->job_resrcs->node_bitmap)) {
        return 0;
    }
    list_append(all->jobs, job);
    bit_or(all->touched, job->job_resrcs->node_bitmap);
    return 0;
}

// A heterogeneous job is preempted as a whole. A candidate in any other mode than these two stays,
// at least with its memory; if the job then does not fit, Slurm looks ahead by itself.
static int add_preempted(void* entry, void* context) {
    job_record_t* job = entry;
    const uint16_t mode = slurm_job_preempt_mode(job);
    if (mode != PREEMPT_MODE_REQUEUE && mode != PREEMPT_MODE_CANCEL) return 0;
    if (!job->het_job_list) return add_part(entry, context);
    list_for_each(job->het_job_list, add_part, context);
    return 0;
}

esp_future esp_future_enter(bitstr_t* nodes, const esp_shortlist* shortlist, esp_list* preempted) {
    leavers all = {.nodes = nodes, .touched = bit_copy(nodes), .jobs = list_create(NULL)};
    if (preempted) list_for_each(preempted, add_preempted, &all);
    for (size_t at = 0; at < shortlist->ended_count; at++) {
        add_part(find_job_record(shortlist->ended_jobs[at]), &all);
    }

    // job_res_rm_job() clears a job's cores on all its nodes, so the rows must have those too.
    esp_hidden_row* hidden = esp_rows_hide(all.touched);
    part_res_record_t* partitions = copy_partitions(*esp_partition_usage, nodes);
    esp_rows_show(hidden);
    node_use_record_t* usage = copy_nodes(*esp_node_usage, nodes);
    for (job_record_t* job; (job = list_pop(all.jobs));) {
#if ESP_SINCE(23, 2)
        take_out(partitions, usage, NULL, job, JOB_RES_ACTION_NORMAL, nodes);
#else
        take_out(partitions, usage, job, JOB_RES_ACTION_NORMAL, false, nodes);
#endif
    }
    FREE_NULL_LIST(all.jobs);
    FREE_NULL_BITMAP(all.touched);

    const esp_future real = {.node_usage = *esp_node_usage,
                             .partition_usage = *esp_partition_usage};
    *esp_node_usage = usage;
    *esp_partition_usage = partitions;
    return real;
}

void esp_future_leave(const esp_future* future) {
    free_nodes(*esp_node_usage);
    free_partitions(*esp_partition_usage);
    *esp_node_usage = future->node_usage;
    *esp_partition_usage = future->partition_usage;
}
