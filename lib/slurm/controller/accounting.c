// SPDX-License-Identifier: GPL-2.0-or-later
#include "slurm/controller/accounting.h"

#include "slurm/private_headers.h"

esp_storage esp_storage_read(void) {
    return (esp_storage){
        .stores_jobs = xstrstr(slurm_conf.accounting_storage_type, "slurmdbd") &&
                       !(slurm_conf.accounting_storage_enforce & ACCOUNTING_ENFORCE_NO_JOBS),
        .cluster = text_or_empty(slurm_conf.cluster_name),
        .slurm_conf = text_or_empty(slurm_conf.slurm_conf)};
}

esp_job_row esp_job_row_read(const esp_job* handle) {
    const job_record_t* job = slurm_job_of(handle);
    const time_t submitted = job->details ? job->details->submit_time : 0;
    return (esp_job_row){
        .submitted = job->resize_time ? job->resize_time : submitted,
        .end = job->end_time,
        // A revoked job runs on another cluster of the federation.
        .has_ended = IS_JOB_FINISHED(job) && !IS_JOB_REVOKED(job),
        .has_run = job->nodes && job->nodes[0],
        .has_id_of_array = job->job_id == job->array_job_id && job->array_task_id != NO_VAL,
        .task = job->array_task_id};
}
