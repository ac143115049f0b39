// SPDX-License-Identifier: GPL-2.0-or-later
#include "slurm/controller/job.h"

#include "slurm/private_headers.h"

uint32_t esp_job_id(const esp_job* job) {
    return slurm_job_of(job)->job_id;
}

bool esp_job_is_pending(const esp_job* job) {
    return IS_JOB_PENDING(slurm_job_of(job));
}

bool esp_job_is_completing(const esp_job* job) {
    return IS_JOB_COMPLETING(slurm_job_of(job));
}

bool esp_job_may_be_requeued(const esp_job* job) {
    const job_record_t* slurm_job = slurm_job_of(job);
    return slurm_job->batch_flag && !IS_JOB_COMPLETE(slurm_job) && !IS_JOB_CANCELLED(slurm_job);
}

const esp_nodes* esp_job_nodes(const esp_job* job) {
    return nodes_of(slurm_job_of(job)->node_bitmap);
}

const esp_partition* esp_job_partition(const esp_job* job) {
    return (const esp_partition*)slurm_job_of(job)->part_ptr;
}

const char* esp_job_variable(const esp_job* job, const char* name) {
    const job_record_t* slurm_job = slurm_job_of(job);
    return esp_environment_get(slurm_job->spank_job_env, slurm_job->spank_job_env_size, name);
}

const char* esp_job_comment(const esp_job* job) {
    return slurm_job_of(job)->system_comment;
}

bool esp_job_choice_is_dictated(const esp_job* job, bool has_span) {
    const job_record_t* slurm_job = slurm_job_of(job);
    const esp_job_details* details = slurm_job->details;
    return esp_choice_is_dictated(slurm_job->part_ptr, slurm_job->bit_flags, details->contiguous,
                                  details->task_dist, has_span || slurm_job->req_switch > 0,
                                  MAX(details->min_cpus, details->max_nodes));
}

bool esp_job_limits_leaves(const esp_job* job) {
    return slurm_job_of(job)->req_switch > 0;
}

uint32_t esp_job_leaf_limit(esp_job* job) {
    job_record_t* slurm_job = slurm_job_of(job);
    if (slurm_job->req_switch == 0) return 0;
    const time_t now = time(NULL);
    if (slurm_job->wait4switch_start == 0) slurm_job->wait4switch_start = now;
    return now - slurm_job->wait4switch_start < slurm_job->wait4switch ? slurm_job->req_switch : 0;
}

time_t esp_job_end(const esp_job* job) {
    return slurm_job_of(job)->end_time;
}

bool esp_job_holds_resources(const esp_job* job) {
    return IS_JOB_RUNNING(slurm_job_of(job)) || IS_JOB_SUSPENDED(slurm_job_of(job));
}

esp_job* esp_job_with_id(uint32_t id) {
    return (esp_job*)find_job_record(id);
}

size_t esp_job_count(void) {
    return job_list ? list_count(job_list) : 0;
}

void esp_jobs_list(esp_job** jobs) {
    if (!job_list) return;
    esp_list_iterator* each = list_iterator_create(job_list);
    for (esp_job* job; (job = list_next(each));) *jobs++ = job;
    list_iterator_destroy(each);
}

// Not from part_ptr_list: Slurm may hold that list's lock while it tests the job, and dies if the
// lock is taken again.
const char* esp_job_partition_names(const esp_job* job) {
    const job_record_t* slurm_job = slurm_job_of(job);
    if (slurm_job->part_ptr_list) return text_or_empty(slurm_job->partition);
    return slurm_job->part_ptr ? slurm_job->part_ptr->name : "";
}

const char* esp_job_qos_names(const esp_job* job) {
#if ESP_SEVERAL_QOS
    const job_record_t* slurm_job = slurm_job_of(job);
    return slurm_job->qos_list ? text_or_empty(slurm_job->details->qos_req) : "";
#else
    (void)job;
    return "";
#endif
}

bool esp_job_can_do_without_reservation(const esp_job* job) {
    const job_record_t* slurm_job = slurm_job_of(job);
    return slurm_job->resv_list || (slurm_job->bit_flags & JOB_MAGNETIC);
}

// While backfill tries a job, it puts --time-min or one minute in the place of its time limit, and
// raises it again once the job has started.
static uint32_t longest_run(const job_record_t* job) {
    const bool is_lowered =
        (job->time_min && job->time_limit == job->time_min) ||
        (job->time_limit == 1 && job->qos_ptr && (job->qos_ptr->flags & QOS_FLAG_NO_RESERVE));
    if (is_lowered) return INFINITE;
    if (job->time_limit != NO_VAL) return job->time_limit;
    const part_record_t* partition = job->part_ptr;
    return given32(partition->default_time) || partition->default_time == INFINITE
               ? partition->default_time
               : partition->max_time;
}

bool esp_job_waits_for_room(const esp_job* job) {
    const job_record_t* slurm_job = slurm_job_of(job);
    const esp_job_details* details = slurm_job->details;
    return IS_JOB_PENDING(slurm_job) && slurm_job->priority > 0 && details && slurm_job->part_ptr &&
           details->begin_time <= time(NULL) && !(slurm_job->bit_flags & JOB_DEPENDENT);
}

bool esp_job_asks_for_gres(const esp_job* job) {
    return slurm_job_of(job)->gres_list_req != NULL;
}

esp_submitted_job esp_job_read_request(const esp_job* job) {
    const job_record_t* slurm_job = slurm_job_of(job);
    const esp_job_details* details = slurm_job->details;
    const uint64_t memory =
        esp_select_parameters(slurm_job->part_ptr) & CR_MEMORY ? details->pn_min_memory : 0;
    return (esp_submitted_job){
        .min_nodes = given32(details->min_nodes),
        .max_nodes = given32(details->max_nodes),
        .cpus = given32(details->min_cpus),
        .tasks = given32(details->num_tasks),
        .tasks_per_node = given16(details->ntasks_per_node),
        .cpus_per_task = given16(details->cpus_per_task),
        .cpus_per_node = given32(details->pn_min_cpus),
        .sockets_per_node = details->mc_ptr ? given16(details->mc_ptr->sockets_per_node) : 0,
        .tasks_per_socket = details->mc_ptr ? given16(details->mc_ptr->ntasks_per_socket) : 0,
        .tasks_per_gpu = given16(details->ntasks_per_tres),
        .minutes = longest_run(slurm_job),
        .binds_gpus = (slurm_job->bit_flags & GRES_ENFORCE_BIND) != 0,
        .overcommit = details->overcommit,
        .memory_is_default = esp_memory_is_default(slurm_job),
        .memory_mb = memory & MEM_PER_CPU ? 0 : memory,
        .memory_mb_per_cpu = memory & MEM_PER_CPU ? memory & ~MEM_PER_CPU : 0,
        .constraint = text_or_empty(details->features),
        .gres_per_job = esp_gres_per_job(slurm_job->tres_per_job, details->ntasks_per_tres),
        .gres_per_node = text_or_empty(slurm_job->tres_per_node),
        .gres_per_socket = text_or_empty(slurm_job->tres_per_socket),
        .gres_per_task = text_or_empty(slurm_job->tres_per_task),
        .required = nodes_of(details->req_node_bitmap),
        .excluded = nodes_of(details->exc_node_bitmap),
        .cpus_per_gres = slurm_job->cpus_per_tres,
        .memory_per_gres = slurm_job->mem_per_tres,
        .default_cpus_per_gpu =
            slurm_job->cpus_per_tres || (slurm_job->bit_flags & JOB_CPUS_SET)
                ? 0
                : MIN(esp_default_per_gpu(slurm_job->part_ptr, JOB_DEF_CPU_PER_GPU), UINT16_MAX)};
}

_Static_assert(ESP_SHARING_BY_DEFAULT == NO_VAL8, "whole_node is 0, and share_res is unset");

esp_job_traits esp_job_read_traits(const esp_job* job) {
    const job_record_t* slurm_job = slurm_job_of(job);
    const esp_job_details* details = slurm_job->details;
    const bool whole =
        details && (ESP_TAKES_WHOLE_NODES(details) || details->core_spec != NO_VAL16);
    const bool by_partition = slurm_job->part_ptr && slurm_job->part_ptr->max_share == 0;
    return (esp_job_traits){
        .user = slurm_job->user_id,
        .qos = text_or_empty(slurm_job->qos_ptr ? slurm_job->qos_ptr->name : NULL),
        .account = text_or_empty(slurm_job->account),
        .gres = {esp_gres_per_job(slurm_job->tres_per_job, details ? details->ntasks_per_tres : 0),
                 text_or_empty(slurm_job->tres_per_node), text_or_empty(slurm_job->tres_per_socket),
                 text_or_empty(slurm_job->tres_per_task)},
        .exclusive = whole || by_partition,
        .asked_exclusive = details && ESP_TAKES_WHOLE_NODES(details) && !by_partition,
        .keeps_others_out = details && details->share_res == 0,
        .sharing = details ? details->whole_node << 8 | details->share_res : ESP_SHARING_BY_DEFAULT,
        .all_memory = details && details->pn_min_memory == 0 && !slurm_job->mem_per_tres,
        .specialises_cores = details && details->core_spec != NO_VAL16,
        .core_spec = details ? details->core_spec : NO_VAL16};
}

bool esp_memory_is_capped(const part_record_t* partition) {
    const uint64_t cap =
        partition->max_mem_per_cpu ? partition->max_mem_per_cpu : slurm_conf.max_mem_per_cpu;
    return (cap & ~MEM_PER_CPU) != 0;
}

// The job asked for no memory and the partition sets no cap, so that its default may be replaced by
// all of the node's.
bool esp_memory_is_default(const job_record_t* job) {
    return !(job->bit_flags & JOB_MEM_SET) && !job->mem_per_tres &&
           !esp_memory_is_capped(job->part_ptr);
}

uint32_t esp_job_priority(const esp_job* job) {
    return slurm_job_of(job)->priority;
}

bool esp_job_priority_is_fixed(const esp_job* job) {
    return slurm_job_of(job)->direct_set_prio;
}

bool esp_priorities_are_recalculated(void) {
    return xstrcmp(slurm_conf.priority_type, "priority/basic") != 0;
}
