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
    if (user == slurm_conf.slurmd_user_id && !IS_JOB_PENDING(slurm_job))
        esp_on_memory_facts(job, text);
    return true;
}

esp_memory_settings esp_memory_settings_read(void) {
    return (esp_memory_settings){
        .proctrack_cgroup = xstrstr(slurm_conf.proctrack_type, "cgroup") != NULL,
        .task_cgroup = xstrstr(slurm_conf.task_plugin, "cgroup") != NULL,
        .constrains_ram = slurm_cgroup_conf.constrain_ram_space,
        .contains_jobs = (slurm_conf.prolog_flags & PROLOG_FLAG_CONTAIN) != 0};
}
