// SPDX-License-Identifier: GPL-2.0-or-later
#include "compat/submission.h"

#include "compat/attach.h"
#include "compat/callbacks.h"
#include "compat/submission_private.h"

int espalier_job_submit(void* description, char** message) {
    esp_submission submission = {.job = description, .message = message};
    const bool accepted = esp_on_submission(&submission);
    FREE_NULL_BITMAP(submission.required);
    FREE_NULL_BITMAP(submission.excluded);
    xfree(submission.partitions);

    return accepted ? SLURM_SUCCESS : ESLURM_REQUESTED_NODE_CONFIG_UNAVAILABLE;
}

// The nodes of a list that exist. Slurm itself refuses a list with others.
static bitstr_t* nodes_named(const char* list) {
    if (!list || !*list) return NULL;
#if ESP_HOOK_IN_TOPOLOGY
    hostlist_t* names = hostlist_create(list);
#else
    hostlist_t names = hostlist_create(list);
#endif
    if (!names) return NULL;
    bitstr_t* nodes = bit_alloc(node_record_count);
    for (char* name; (name = hostlist_shift(names));) {
        const node_record_t* node = find_node_record2(name);
        free(name);
        if (!node) break;
        bit_set(nodes, node->index);
    }
    hostlist_destroy(names);
    return nodes;
}

static const char* text(const char* value) {
    return value ? value : "";
}

esp_submitted_job esp_submission_read(esp_submission* submission) {
    const job_desc_msg_t* job = submission->job;
    if (!submission->required) submission->required = nodes_named(job->req_nodes);
    if (!submission->excluded) submission->excluded = nodes_named(job->exc_nodes);
    const uint64_t memory = job->pn_min_memory >= NO_VAL64 ? 0 : job->pn_min_memory;
    const bool per_cpu = (memory & MEM_PER_CPU) != 0;
    const bool memory_counts = (slurm_conf.select_type_param & CR_MEMORY) != 0;
    return (esp_submitted_job){
        .user = job->user_id,
        .min_nodes = given32(job->min_nodes),
        .max_nodes = given32(job->max_nodes),
        .cpus = given32(job->min_cpus),
        .tasks = given32(job->num_tasks),
        .tasks_per_node = given16(job->ntasks_per_node),
        .cpus_per_task = given16(job->cpus_per_task),
        .cpus_per_node = given16(job->pn_min_cpus),
        .threads_per_core = given16(job->threads_per_core),
        .overcommit = job->overcommit != 0 && job->overcommit != NO_VAL8,
        .memory_mb = per_cpu ? 0 : memory,
        .memory_mb_per_cpu = per_cpu && memory_counts ? memory & ~MEM_PER_CPU : 0,
        .constraint = text(job->features),
        .gres_per_job = text(job->tres_per_job),
        .gres_per_node = text(job->tres_per_node),
        .gres_per_task = text(job->tres_per_task),
        .required = nodes_of(submission->required),
        .excluded = nodes_of(submission->excluded)};
}

// A closed partition may send its jobs on to another.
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

bool esp_submission_layout_is_dictated(const esp_submission* submission,
                                       const esp_partition* partition, bool has_span) {
    const job_desc_msg_t* job = submission->job;
    return esp_layout_is_dictated((const part_record_t*)partition, job->bitflags,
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

void esp_submission_tell(esp_submission* submission, const char* line) {
    char** message = submission->message;
    if (message) xstrfmtcat(*message, "%sespalier: %s", *message ? "\n" : "", line);
}
