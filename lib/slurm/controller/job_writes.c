// SPDX-License-Identifier: GPL-2.0-or-later
#include "slurm/controller/job_writes.h"

#include "slurm/private_headers.h"

void esp_job_set_variable(esp_job* job, const char* name, const char* value) {
    job_record_t* record = job_record_of(job);
    esp_environment_set(&record->spank_job_env, &record->spank_job_env_size, name, value);
    mark_jobs_changed();
    schedule_job_save();
}

void esp_job_set_comment(esp_job* job, const char* text) {
    job_record_t* record = job_record_of(job);
    if (xstrcmp(record->system_comment, text) == 0) return;
    xfree(record->system_comment);
    record->system_comment = xstrdup(text);
    mark_jobs_changed();
}

void esp_job_set_sharing(esp_job* job, uint16_t sharing) {
    esp_job_details* details = job_record_of(job)->details;
    if (!details) return;
    details->whole_node = sharing >> 8;
    details->share_res = sharing & UINT8_MAX;
}

void esp_job_set_exclusive(esp_job* job, bool exclusive) {
    esp_job_details* details = job_record_of(job)->details;
    if (!details) return;
    if (exclusive) {
        // Where the field holds just one value, --exclusive=user or =mcs must stay: Slurm counts
        // the jobs of a node's owner by it until the job's epilog has ended.
        if (ESP_WHOLE_NODE_IS_FLAGS || details->whole_node == 0) ESP_TAKE_WHOLE_NODES(details);
        details->share_res = 0;
        return;
    }
    if (ESP_TAKES_WHOLE_NODES(details)) details->whole_node &= ~WHOLE_NODE_REQUIRED;
    if (details->share_res == 0) details->share_res = NO_VAL8;
}

void esp_job_set_core_spec(esp_job* job, const uint16_t* core_spec) {
    esp_job_details* details = job_record_of(job)->details;
    if (details) details->core_spec = core_spec ? *core_spec : NO_VAL16;
}

void esp_job_tell_siblings_of_exclusiveness(esp_job* job) {
    job_record_t* record = job_record_of(job);
    if (record->fed_details && record->details && record->details->whole_node == 0)
        ESP_TAKE_WHOLE_NODES(record->details);
}

void esp_job_drop_default_memory(esp_job* job) {
    job_record_t* record = job_record_of(job);
    if (esp_memory_is_default(record)) record->details->pn_min_memory = 0;
}

void esp_job_set_priority(esp_job* job, uint32_t priority) {
    job_record_of(job)->priority = priority;
    job_record_of(job)->direct_set_prio = 0;
}

void esp_job_try_again(esp_job* job, uint32_t priority) {
    job_record_t* record = job_record_of(job);
    if (record->priority != 0 || record->state_reason != FAIL_BAD_CONSTRAINTS) return;
    esp_job_set_priority(job, priority);
    record->state_reason = WAIT_NO_REASON;
    record->start_time = record->end_time = 0;
    xfree(record->state_desc);
    mark_jobs_changed();
}
