// SPDX-License-Identifier: GPL-2.0-or-later
#include "compat/job.h"

#include "compat/slurm_private.h"

uint32_t esp_job_id(const esp_job* job) {
    return job_record_of(job)->job_id;
}

bool esp_job_is_pending(const esp_job* job) {
    return IS_JOB_PENDING(job_record_of(job));
}

const esp_nodes* esp_job_nodes(const esp_job* job) {
    return nodes_of(job_record_of(job)->node_bitmap);
}

const esp_partition* esp_job_partition(const esp_job* job) {
    return (const esp_partition*)job_record_of(job)->part_ptr;
}

const char* esp_job_variable(const esp_job* job, const char* name) {
    const job_record_t* record = job_record_of(job);
    return esp_environment_get(record->spank_job_env, record->spank_job_env_size, name);
}

void esp_job_set_variable(esp_job* job, const char* name, const char* value) {
    job_record_t* record = job_record_of(job);
    esp_environment_set(&record->spank_job_env, &record->spank_job_env_size, name, value);
    last_job_update = time(NULL);
    schedule_job_save();
}

const char* esp_job_comment(const esp_job* job) {
    return job_record_of(job)->system_comment;
}

void esp_job_set_comment(esp_job* job, const char* text) {
    job_record_t* record = job_record_of(job);
    if (xstrcmp(record->system_comment, text) == 0) return;
    xfree(record->system_comment);
    record->system_comment = xstrdup(text);
    last_job_update = time(NULL);
}

bool esp_job_layout_is_dictated(const esp_job* job, bool has_span) {
    const job_record_t* record = job_record_of(job);
    const esp_job_details* details = record->details;
    return esp_layout_is_dictated(record->part_ptr, record->bit_flags, details->contiguous,
                                  details->task_dist, has_span || record->req_switch > 0,
                                  MAX(details->min_cpus, details->max_nodes));
}

uint32_t esp_job_leaf_limit(esp_job* job) {
    job_record_t* record = job_record_of(job);
    if (record->req_switch == 0) return 0;
    const time_t now = time(NULL);
    if (record->wait4switch_start == 0) record->wait4switch_start = now;
    return now - record->wait4switch_start < record->wait4switch ? record->req_switch : 0;
}
