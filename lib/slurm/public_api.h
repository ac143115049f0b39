// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

// Names and calls of slurm.h that differ between releases.

#include <slurm/slurm.h>

#include "slurm/release.h"

#if ESP_SINCE(25, 11)
#define CR_CPU SELECT_CPU
#define CR_SOCKET SELECT_SOCKET
#define CR_CORE SELECT_CORE
#define CR_MEMORY SELECT_MEMORY
#define CR_LLN SELECT_LLN
#define CR_ONE_TASK_PER_CORE SELECT_ONE_TASK_PER_CORE
#define ESP_JOB_ID(job) ((job).step_id.job_id)

static inline slurm_step_id_t esp_step_id(uint32_t job, uint32_t step) {
    const slurm_step_id_t id = {
        .sluid = 0, .job_id = job, .step_het_comp = NO_VAL, .step_id = step};
    return id;
}
#else
#define ESP_JOB_ID(job) ((job).job_id)
#endif

// The CR_* bits by which cons_tres tests a partition's jobs. It ignores the partition's own on a
// cluster that hands out single CPUs. `cluster` may be 0 on 22.05, which fills in its default only
// after it has loaded the plugins.
static inline uint16_t esp_parameters_in_force(uint16_t cluster, uint16_t partition) {
    if (!cluster) cluster = CR_CORE | CR_MEMORY;
    if (!partition || !(cluster & (CR_SOCKET | CR_CORE))) return cluster;
    return (cluster & ~(CR_SOCKET | CR_CORE | CR_MEMORY)) | partition;
}

// Whether preemption frees all that a job of a partition or QOS holds; `own` is NO_VAL16 if unset.
static inline bool esp_gives_way(uint16_t cluster, uint16_t own) {
    return ((own != NO_VAL16 ? own : cluster) & (PREEMPT_MODE_CANCEL | PREEMPT_MODE_REQUEUE)) != 0;
}

// ESP_JOB_ARGUMENT is for slurm_load_job() and slurm_notify_job(). From 26.05 a job that gives only
// its tasks is recorded as a range of nodes, with a flag.
#if ESP_SINCE(26, 5)
#define ESP_JOB_ARGUMENT(job) esp_step_id(job, NO_VAL)
#define slurm_free_ctl_conf slurm_free_conf
#define ESP_RANGE_IS_IMPLIED(flags) (((flags)&JOB_IMPLICIT_MAX_NODES) != 0)
#else
#define ESP_JOB_ARGUMENT(job) (job)
#define ESP_RANGE_IS_IMPLIED(flags) false
#endif
