// SPDX-License-Identifier: GPL-2.0-or-later
#include "slurm/controller/memory_facts.h"

#include "slurm/private_headers.h"

#if ESP_HAS_INTERFACES_FOLDER
#include "src/interfaces/cgroup.h"
#else
#include "src/common/cgroup.h"
#endif

bool esp_take_memory_facts(void* changes, void* job, uint32_t user) {
    const job_desc_msg_t* update = changes;
    const job_record_t* slurm_job = job;
    const char* text =
        esp_environment_get(update->spank_job_env, update->spank_job_env_size, ESP_MEMORY_FACTS);
    if (!text) return false;
    const char* restarts =
        esp_environment_get(update->spank_job_env, update->spank_job_env_size, ESP_MEMORY_RESTARTS);
    if (restarts && strtoul(restarts, NULL, 10) != slurm_job->restart_cnt) return true;
    if (user == slurm_conf.slurmd_user_id && !IS_JOB_PENDING(slurm_job))
        esp_on_memory_facts(job, text);
    return true;
}

// A user's --mem-per-gpu reads "gres:gpu:200" or "gres/gpu:200". A default has no such prefix.
static uint64_t asked_per_gpu(const char* text) {
    const char* colon = text && strncmp(text, "gres", 4) == 0 ? strrchr(text, ':') : NULL;
    return colon ? strtoull(colon + 1, NULL, 10) : 0;
}

esp_memory_run esp_memory_run_read(const esp_job* job) {
    const job_record_t* slurm_job = slurm_job_of(job);
    const esp_job_details* details = slurm_job->details;
    esp_memory_run run = {.restarts = slurm_job->restart_cnt};
    if (!details || !slurm_job->job_resrcs || !slurm_job->part_ptr) return run;
    const uint64_t asked = details->orig_pn_min_memory;
    const bool is_default = esp_memory_is_default(slurm_job);
    const uint64_t own_limit = slurm_job->part_ptr->max_mem_per_cpu;
    const uint64_t limit = own_limit ? own_limit : slurm_conf.max_mem_per_cpu;
    // For --mem=0, cons_tres overwrites pn_min_memory with the size of the smallest node.
    run.all_memory = !slurm_job->mem_per_tres &&
                     (details->pn_min_memory == 0 || (!is_default && (asked & ~MEM_PER_CPU) == 0));
    run.mb_per_cpu = !is_default && (asked & MEM_PER_CPU) ? asked & ~MEM_PER_CPU : 0;
    run.mb_per_gpu = asked_per_gpu(slurm_job->mem_per_tres);
    run.most_mb_per_node = limit & MEM_PER_CPU ? 0 : limit;
    run.several_tasks = given32(details->num_tasks) > slurm_job->job_resrcs->nhosts ||
                        given16(details->ntasks_per_node) > 1;
    return run;
}

esp_memory_settings esp_memory_settings_read(void) {
    return (esp_memory_settings){
        .proctrack_cgroup = xstrstr(slurm_conf.proctrack_type, "cgroup") != NULL,
        .task_cgroup = xstrstr(slurm_conf.task_plugin, "cgroup") != NULL,
        .constrains_ram = slurm_cgroup_conf.constrain_ram_space,
        .contains_jobs = (slurm_conf.prolog_flags & PROLOG_FLAG_CONTAIN) != 0};
}
