// SPDX-License-Identifier: GPL-2.0-or-later
#include "slurm/controller/submission.h"

#include "slurm/controller/attach.h"
#include "slurm/controller/callbacks.h"
#include "slurm/controller/cluster.h"
#include "slurm/controller/memory_facts.h"
#include "slurm/controller/submission_private.h"

static void finish(esp_submission* submission) {
    FREE_NULL_BITMAP(submission->required);
    FREE_NULL_BITMAP(submission->excluded);
    xfree(submission->partitions);
    xfree(submission->account);
    xfree(submission->qos);
}

int espalier_job_submit(void* description, char** message) {
    if (!esp_submissions_are_readable()) return SLURM_SUCCESS;
    esp_submission submission = {.job = description, .message = message};
    const bool accepted = esp_on_submission(&submission);
    finish(&submission);
    return accepted ? SLURM_SUCCESS : ESLURM_REQUESTED_NODE_CONFIG_UNAVAILABLE;
}

static bool may_change(const job_record_t* job, uint32_t user) {
    return job->user_id == user || validate_operator(user) || ESP_COORDINATES(user, job->account);
}

// Slurm calls this before it checks that the user may change the job.
static int modify(void* changes, void* job, uint32_t user) {
    if (esp_take_memory_facts(changes, job, user)) return SLURM_SUCCESS;
    const job_desc_msg_t* wanted = changes;
    if (IS_JOB_PENDING(slurm_job_of(job))) esp_on_job_update(job, wanted->priority != NO_VAL);
    const esp_submission update = {.job = changes};
    if (wanted->spank_job_env_size == 0) return SLURM_SUCCESS;
    if (!may_change(job, user)) return ESLURM_USER_ID_MISSING;
    if (esp_on_options_update(job, &update)) return SLURM_SUCCESS;
    return IS_JOB_PENDING(slurm_job_of(job)) ? ESLURM_REQUESTED_NODE_CONFIG_UNAVAILABLE
                                             : ESLURM_JOB_NOT_PENDING;
}

int espalier_job_modify(void* changes, void* job, uint32_t user) {
    const int status = esp_submissions_are_readable() ? modify(changes, job, user) : SLURM_SUCCESS;
    // For a change of partition on a cluster without accounting, _update_job() takes whatever is
    // left in errno as its own failure.
    errno = 0;
    return status;
}

static char* qos_names(const job_record_t* job) {
#if ESP_SEVERAL_QOS
    if (job->qos_list && job->details->qos_req) return job->details->qos_req;
#endif
    return job->qos_ptr ? job->qos_ptr->name : NULL;
}

// A user's --cpus-per-gpu or --mem-per-gpu begins with "gres". _set_gpu_defaults() in cons_tres
// writes the default of the last partition tried into the same field, without that prefix.
static char* if_asked_for(char* per_gres) {
    return xstrncmp(per_gres, "gres", 4) == 0 ? per_gres : NULL;
}

// Fills in only the fields that this file reads, and without the defaults that Slurm has put in
// since the submission. The texts are not copied, and stay the job's.
esp_submission* esp_submission_like(const esp_job* queued) {
    const job_record_t* slurm_job = slurm_job_of(queued);
    const esp_job_details* details = slurm_job->details;
    const multi_core_data_t* cores = details->mc_ptr;
    job_desc_msg_t* job = xmalloc(sizeof *job);
    *job = (job_desc_msg_t){
        .account = slurm_job->account,
        .bitflags = slurm_job->bit_flags,
        .contiguous = details->contiguous,
        .core_spec = details->core_spec,
        .cores_per_socket = cores ? cores->cores_per_socket : NO_VAL16,
        .cpus_per_task = details->orig_cpus_per_task,
        .cpus_per_tres = if_asked_for(slurm_job->cpus_per_tres),
        .exc_nodes = details->exc_nodes,
        .features = details->features,
        .max_nodes = details->max_nodes,
        .mem_per_tres = if_asked_for(slurm_job->mem_per_tres),
        .min_cpus = details->min_cpus,
        .min_nodes = details->min_nodes,
        .ntasks_per_core = cores ? cores->ntasks_per_core : NO_VAL16,
        .ntasks_per_node = details->ntasks_per_node,
        .ntasks_per_socket = cores ? cores->ntasks_per_socket : NO_VAL16,
        .ntasks_per_tres = details->ntasks_per_tres,
        .num_tasks = details->num_tasks,
        .overcommit = details->overcommit,
        .partition = slurm_job->partition,
        .pn_min_cpus = MIN(details->pn_min_cpus, NO_VAL16),
        .pn_min_memory = slurm_job->bit_flags & JOB_MEM_SET ? details->pn_min_memory : NO_VAL64,
        .qos = qos_names(slurm_job),
        .req_nodes = details->req_nodes,
        .req_switch = slurm_job->req_switch,
        .shared = ESP_TAKES_WHOLE_NODES(details) ? JOB_SHARED_NONE : NO_VAL16,
        .sockets_per_node = cores ? cores->sockets_per_node : NO_VAL16,
        .task_dist = details->task_dist,
        .threads_per_core = cores ? cores->threads_per_core : NO_VAL16,
        .tres_per_job = slurm_job->tres_per_job,
        .tres_per_node = slurm_job->tres_per_node,
        .tres_per_socket = slurm_job->tres_per_socket,
        .tres_per_task = slurm_job->tres_per_task,
        .user_id = slurm_job->user_id};
    esp_submission* submission = xmalloc(sizeof *submission);
    submission->job = job;
    return submission;
}

void esp_submission_free(esp_submission* submission) {
    job_desc_msg_t* job = submission->job;
    finish(submission);
    for (uint32_t at = 0; at < job->spank_job_env_size; at++) xfree(job->spank_job_env[at]);
    xfree(job->spank_job_env);
    xfree(job);
    xfree(submission);
}

static uint64_t default_memory(const esp_partition* partition) {
    const uint64_t own = partition ? ((const part_record_t*)partition)->def_mem_per_cpu : 0;
    return own ? own : slurm_conf.def_mem_per_cpu;
}

static int is_default_of_type(void* entry, void* type) {
    return ((const job_defaults_t*)entry)->type == *(const uint16_t*)type;
}

uint64_t esp_default_per_gpu(const part_record_t* partition, uint16_t type) {
    esp_list* lists[] = {partition ? partition->job_defaults_list : NULL,
                         slurm_conf.job_defaults_list};
    for (size_t at = 0; at < 2; at++) {
        const job_defaults_t* found =
            lists[at] ? list_find_first(lists[at], is_default_of_type, &type) : NULL;
        if (found) return found->value;
    }
    return 0;
}

// Under MaxMemPerCPU or MaxMemPerNode, _valid_pn_min_mem() rewrites the job's CPUs and memory.
static bool is_taken_as_written(const part_record_t* partition) {
    return partition && !esp_memory_is_capped(partition);
}

// For how many threads of each core an exclusive job is sure to be charged --mem-per-cpu. Zero
// wherever Slurm may give it fewer cores than the node has for it.
static uint32_t charged_threads(const job_desc_msg_t* job, const part_record_t* partition) {
    if (!is_taken_as_written(partition) || partition->max_cpus_per_node != INFINITE ||
        given16(job->sockets_per_node) || given16(job->cores_per_socket) ||
        given16(job->ntasks_per_socket) || (job->overcommit != 0 && job->overcommit != NO_VAL8)) {
        return 0;
    }
    const bool may_leave_threads = given16(job->threads_per_core) ||
                                   given16(job->ntasks_per_core) ||
                                   (slurm_conf.select_type_param & CR_ONE_TASK_PER_CORE);
    return may_leave_threads ? 1 : UINT32_MAX;
}

esp_submitted_job esp_submission_read(esp_submission* submission, const esp_partition* partition) {
    const job_desc_msg_t* job = submission->job;
    if (!submission->required) submission->required = esp_nodes_named(job->req_nodes, NULL);
    if (!submission->excluded) submission->excluded = esp_nodes_named(job->exc_nodes, NULL);
    const bool by_default = job->pn_min_memory >= NO_VAL64;
    uint64_t memory = job->pn_min_memory;
    if (by_default) memory = job->mem_per_tres ? 0 : default_memory(partition);
    const bool per_cpu = (memory & MEM_PER_CPU) != 0;
    const bool memory_counts = esp_partition_counts_memory(partition);
    const part_record_t* slurm_partition = (const part_record_t*)partition;
    const bool gpus_set_memory = by_default && memory_counts;
    const bool gpus_set_cpus = job->cpus_per_task == NO_VAL16 && !job->cpus_per_tres &&
                               !given16(job->ntasks_per_tres) &&
                               is_taken_as_written(slurm_partition);
    return (esp_submitted_job) {
        .user = job->user_id, .min_nodes = given32(job->min_nodes),
        .max_nodes = given32(job->max_nodes), .cpus = given32(job->min_cpus),
        .tasks = given32(job->num_tasks), .tasks_per_node = given16(job->ntasks_per_node),
        .cpus_per_task = given16(job->cpus_per_task), .cpus_per_node = given16(job->pn_min_cpus),
        .threads_per_core = given16(job->threads_per_core),
        .sockets_per_node = given16(job->sockets_per_node),
        .tasks_per_gpu = given16(job->ntasks_per_tres),
#if ESP_SINCE(24, 5)
        .segment = given16(job->segment_size),
#endif
        .minutes = job->time_limit == NO_VAL ? 0 : job->time_limit,
        .contiguous = given16(job->contiguous) > 0,
        .overcommit = job->overcommit != 0 && job->overcommit != NO_VAL8,
        .exclusive = job->shared == JOB_SHARED_NONE,
        .specialises_cores =
            job->core_spec != NO_VAL16 && (slurm_conf.conf_flags & ESP_JOBS_MAY_SPECIALISE),
        .core_spec = job->core_spec, .memory_is_default = by_default,
        .all_memory = (memory & ~MEM_PER_CPU) == 0 && !job->mem_per_tres,
        .memory_mb = per_cpu || !memory_counts ? 0 : memory,
        .memory_mb_per_cpu = per_cpu && memory_counts ? memory & ~MEM_PER_CPU : 0,
        .charged_threads = charged_threads(job, slurm_partition),
        .constraint = text_or_empty(job->features),
        .gres_per_job = esp_gres_per_job(job->tres_per_job, job->ntasks_per_tres),
        .gres_per_node = text_or_empty(job->tres_per_node),
        .gres_per_socket = text_or_empty(job->tres_per_socket),
        .gres_per_task = text_or_empty(job->tres_per_task),
        .required = nodes_of(submission->required), .excluded = nodes_of(submission->excluded),
        .cpus_per_gres = if_asked_for(job->cpus_per_tres),
        .memory_per_gres = gpus_set_memory ? if_asked_for(job->mem_per_tres) : NULL,
        .default_cpus_per_gpu =
            gpus_set_cpus
                ? MIN(esp_default_per_gpu(slurm_partition, JOB_DEF_CPU_PER_GPU), UINT16_MAX)
                : 0,
        .default_memory_mb_per_gpu = gpus_set_memory && !job->mem_per_tres
                                         ? esp_default_per_gpu(slurm_partition, JOB_DEF_MEM_PER_GPU)
                                         : 0
    };
}

// Null for a partition that takes no submissions: _alt_part_test() may send the job to another.
static const esp_partition* if_open(const part_record_t* partition) {
    return partition && (partition->state_up & PARTITION_SUBMIT) ? (const esp_partition*)partition
                                                                 : NULL;
}

size_t esp_submission_partitions(esp_submission* submission, const esp_partition* const** list) {
    const job_desc_msg_t* job = submission->job;
    const size_t room = list_count(part_list);
    xfree(submission->partitions);
    const esp_partition** found = xcalloc(room + 1, sizeof(const esp_partition*));
    *list = submission->partitions = found;
    if (!job->partition) {
        // A reservation brings its own partition.
        found[0] = job->reservation ? NULL : if_open(default_part_loc);
        return found[0] ? 1 : 0;
    }
    size_t count = 0;
    bool settled = true;
    char* names = xstrdup(job->partition);
    char* rest = NULL;
    for (char* name = strtok_r(names, ",", &rest); name && settled;
         name = strtok_r(NULL, ",", &rest)) {
        const esp_partition* partition = if_open(find_part_record(name));
        settled = partition && count < room;
        if (settled) found[count++] = partition;
    }
    xfree(names);
    return settled ? count : 0;
}

bool esp_submission_choice_is_dictated(const esp_submission* submission,
                                       const esp_partition* partition, bool has_span) {
    const job_desc_msg_t* job = submission->job;
    return esp_choice_is_dictated((const part_record_t*)partition, job->bitflags,
                                  given16(job->contiguous) > 0, job->task_dist,
                                  has_span || given32(job->req_switch) > 0, given32(job->min_cpus));
}

const char* esp_submission_variable(const esp_submission* submission, const char* name) {
    const job_desc_msg_t* job = submission->job;
    return esp_environment_get(job->spank_job_env, job->spank_job_env_size, name);
}

void esp_submission_set_variable(esp_submission* submission, const char* name, const char* value) {
    job_desc_msg_t* job = submission->job;
    esp_environment_set(&job->spank_job_env, &job->spank_job_env_size, name, value);
}

const char* esp_submission_script_variable(const esp_submission* submission, const char* name) {
    const job_desc_msg_t* job = submission->job;
    return esp_environment_get(job->environment, job->env_size, name);
}

void esp_submission_tell(esp_submission* submission, const char* line) {
    char** message = submission->message;
    if (message) xstrfmtcat(*message, "%sespalier: %s", *message ? "\n" : "", line);
}

void esp_submission_set_exclusive(esp_submission* submission, bool exclusive) {
    job_desc_msg_t* job = submission->job;
    // The same field says --exclusive=user, =mcs and =topo, which stay.
    if (job->shared != NO_VAL16 && job->shared > JOB_SHARED_OK) return;
    job->shared = exclusive ? JOB_SHARED_NONE : NO_VAL16;
}

bool esp_submission_is_held(const esp_submission* submission) {
    return submission->job->priority == 0;
}

// What Slurm will give a job that names no QOS: its association's default or only one, or "normal".
static char* default_qos(const slurmdb_assoc_rec_t* association) {
    slurmdb_qos_rec_t qos = {.id = association->def_qos_id};
    bitstr_t* valid = association->usage ? association->usage->valid_qos : NULL;
    if (!qos.id && valid && bit_set_count(valid) == 1) qos.id = bit_ffs(valid);
    if (!qos.id && assoc_mgr_root_assoc) qos.id = assoc_mgr_root_assoc->def_qos_id;
    if (!qos.id) qos.name = "normal";
    slurmdb_qos_rec_t* found = NULL;
    assoc_mgr_fill_in_qos(acct_db_conn, &qos, 0, &found, true);
    return found ? xstrdup(found->name) : NULL;
}

esp_accounting esp_submission_accounting(esp_submission* submission,
                                         const esp_partition* partition) {
    const job_desc_msg_t* job = submission->job;
    slurmdb_assoc_rec_t wanted = {.acct = job->account,
                                  .partition = ((const part_record_t*)partition)->name,
                                  .uid = job->user_id};
    slurmdb_assoc_rec_t* association = NULL;
    xfree(submission->account);
    xfree(submission->qos);
    assoc_mgr_lock_t locks = {.assoc = READ_LOCK, .qos = READ_LOCK, .user = READ_LOCK};
    assoc_mgr_lock(&locks);
    assoc_mgr_fill_in_assoc(acct_db_conn, &wanted, 0, &association, true);
    submission->account = xstrdup(job->account ? job->account : wanted.acct);
    submission->qos =
        job->qos ? xstrdup(job->qos) : default_qos(association ? association : &wanted);
    assoc_mgr_unlock(&locks);
    xstrtolower(submission->account);
    xstrtolower(submission->qos);
    return (esp_accounting){.qos = text_or_empty(submission->qos),
                            .account = text_or_empty(submission->account)};
}
