// SPDX-License-Identifier: GPL-2.0-or-later
#include "slurm/controller/job_writes.h"

#include "slurm/private_headers.h"

void esp_job_set_variable(esp_job* job, const char* name, const char* value) {
    job_record_t* slurm_job = slurm_job_of(job);
    esp_environment_set(&slurm_job->spank_job_env, &slurm_job->spank_job_env_size, name, value);
    mark_jobs_changed();
    schedule_job_save();
}

void esp_job_set_comment(esp_job* job, const char* text) {
    job_record_t* slurm_job = slurm_job_of(job);
    if (xstrcmp(slurm_job->system_comment, text) == 0) return;
    xfree(slurm_job->system_comment);
    slurm_job->system_comment = xstrdup(text);
    mark_jobs_changed();
}

void esp_job_export(esp_job* job, const char* name, const char* value) {
    esp_job_details* details = slurm_job_of(job)->details;
    if (xstrcmp(esp_environment_get(details->env_sup, details->env_cnt, name), value) == 0) return;
    uint32_t count = details->env_cnt;
    esp_environment_set(&details->env_sup, &count, name, value);
    details->env_cnt = count;
    schedule_job_save();
}

void esp_job_set_sharing(esp_job* job, uint16_t sharing) {
    esp_job_details* details = slurm_job_of(job)->details;
    if (!details) return;
    details->whole_node = sharing >> 8;
    details->share_res = sharing & UINT8_MAX;
}

void esp_job_set_exclusive(esp_job* job, bool exclusive) {
    esp_job_details* details = slurm_job_of(job)->details;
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
    esp_job_details* details = slurm_job_of(job)->details;
    if (details) details->core_spec = core_spec ? *core_spec : NO_VAL16;
}

void esp_job_tell_siblings_of_exclusiveness(esp_job* job) {
    job_record_t* slurm_job = slurm_job_of(job);
    if (slurm_job->fed_details && slurm_job->details && slurm_job->details->whole_node == 0)
        ESP_TAKE_WHOLE_NODES(slurm_job->details);
}

void esp_job_drop_default_memory(esp_job* job) {
    job_record_t* slurm_job = slurm_job_of(job);
    if (esp_memory_is_default(slurm_job)) slurm_job->details->pn_min_memory = 0;
}

void esp_job_set_priority(esp_job* job, uint32_t priority) {
    slurm_job_of(job)->priority = priority;
    slurm_job_of(job)->direct_set_prio = 0;
}

void esp_job_try_again(esp_job* job, uint32_t priority) {
    job_record_t* slurm_job = slurm_job_of(job);
    if (slurm_job->priority != 0 || slurm_job->state_reason != FAIL_BAD_CONSTRAINTS) return;
    esp_job_set_priority(job, priority);
    slurm_job->state_reason = WAIT_NO_REASON;
    slurm_job->start_time = slurm_job->end_time = 0;
    xfree(slurm_job->state_desc);
    mark_jobs_changed();
}
