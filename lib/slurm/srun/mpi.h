// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

// srun's own options, which SPANK can neither read nor set. Call these only inside srun, and,
// unless said otherwise, in init_post_opt: they then concern the component just read.

#include "slurm/handles.h"

ESP_BEGIN_C

typedef struct {
    bool allocates;      // it makes a job, not a step of one
    uint32_t job_id;     // of that one
    bool heterogeneous;  // a step that names components
    bool counts_tasks;   // by -n, --ntasks-per-node or the like
    bool counts_cpus;    // by -c
    bool picks_nodes;    // by -w, -x or -r; or it is salloc's shell
    uint32_t nodes;      // -N, or 0
    bool names_pmi;      // by --mpi or by SLURM_MPI_TYPE
    bool types_pmi;      // by --mpi
    const char* command;
} esp_srun;

esp_srun esp_srun_read(void);

// `cpus_per_task` may be 0, for one core each.
void esp_srun_set_tasks(uint32_t tasks, uint32_t cpus_per_task);

// For an srun that allocates: -n sizes the job only, and the step has a task for each core that the
// job gets, or for each -c CPUs.
void esp_srun_fill_allocation(void);

// The step may use all that the job has on its nodes, whatever other steps hold, and gets the
// whole environment.
void esp_srun_share_whole_job(void);

// The step runs `program option COMMAND...` in place of its command, and keeps its name.
void esp_srun_wrap_command(const char* program, const char* option);

// Replaces the plugin that --mpi or MpiDefault chose. Until local_user_init has returned.
bool esp_srun_load_pmi(const char* type);

// Beside slurm.conf; the caller frees it.
char* esp_srun_config_path(const char* file_name);

ESP_END_C
