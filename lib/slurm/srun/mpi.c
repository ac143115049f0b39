// SPDX-License-Identifier: GPL-2.0-or-later
#include "slurm/srun/mpi.h"

#include "slurm/srun/options.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "src/common/read_config.h"
#include "src/common/xmalloc.h"
#include "src/common/xstring.h"

#if ESP_HAS_INTERFACES_FOLDER
#include "src/interfaces/mpi.h"
#else
#include "src/common/slurm_mpi.h"
#endif

static void set_option(const char* name, const char* value) {
    slurm_option_set(options(), name, value, false);
}

static const char* command_of(const slurm_opt_t* opt) {
    char** words = COMMAND_IN(opt)->argv;
    return words && words[0] ? words[0] : "";
}

esp_srun esp_srun_read(void) {
    slurm_opt_t* opt = options();
    if (!opt || !opt->srun_opt) return (esp_srun){.command = ""};
    const srun_opt_t* srun = opt->srun_opt;
    return (esp_srun){.allocates = srun->jobid == NO_VAL,
                      .job_id = srun->jobid,
                      .heterogeneous = srun->het_group != NULL,
                      .counts_tasks = opt->ntasks_set || opt->ntasks_per_gpu != (int)NO_VAL ||
                                      slurm_option_set_by_cli(opt, LONG_OPT_NTASKSPERCORE) ||
                                      slurm_option_set_by_cli(opt, LONG_OPT_NTASKSPERSOCKET),
                      .counts_cpus = opt->cpus_set,
                      .picks_nodes = opt->nodelist || opt->exclude ||
                                     srun->relative != (int)NO_VAL || srun->interactive,
                      .nodes = opt->nodes_set ? (uint32_t)MAX(opt->min_nodes, opt->max_nodes) : 0,
                      .names_pmi = slurm_option_isset(opt, "mpi"),
                      .types_pmi = slurm_option_set_by_cli(opt, LONG_OPT_MPI),
                      .command = command_of(opt)};
}

// Returns how many CPUs one core counts as: one, unless the user gave --threads-per-core. Sets that
// option so that Slurm counts likewise.
static int cpus_per_core(slurm_opt_t* opt) {
    if (opt->threads_per_core == (int)NO_VAL) opt->threads_per_core = 1;
    return opt->threads_per_core;
}

void esp_srun_set_tasks(uint32_t tasks, uint32_t cpus_per_task) {
    slurm_opt_t* opt = options();
    if (cpus_per_task == 0) cpus_per_task = cpus_per_core(opt);
    opt->ntasks = (int)tasks;
    opt->ntasks_set = true;
    if (cpus_per_task == 1) return;
    opt->cpus_per_task = (int)cpus_per_task;
    opt->cpus_set = true;
}

// No plugin is called between the allocation and the step, so the tasks cannot be counted once the
// nodes are known. But with -c and without -n, _set_ntasks() in srun divides the CPUs that the job
// got by -c. So -n is marked as not given; srun still asks for `ntasks` times -c CPUs.
void esp_srun_fill_allocation(void) {
    slurm_opt_t* opt = options();
    // The controller refuses --ntasks-per-node with fill, and needs to see it as it was typed.
    if (opt->ntasks_per_node != (int)NO_VAL) return;
    if (!opt->cpus_set) opt->cpus_per_task = cpus_per_core(opt);
    opt->cpus_set = true;
    opt->ntasks_set = false;
#if ESP_SINCE(24, 5)
    opt->ntasks_opt_set = false;
#endif
}

void esp_srun_share_whole_job(void) {
    slurm_opt_t* opt = options();
    srun_opt_t* srun = opt->srun_opt;
    slurm_option_reset(opt, "export");
    slurm_option_reset(opt, "cpu-bind");
    srun->cpu_bind_type = CPU_BIND_NONE;
#if ESP_SINCE(23, 11)
    if (srun->external_launcher) return;
#endif
#if ESP_SINCE(23, 2)
    slurm_option_reset(opt, "tres-per-task");
#endif
    slurm_option_reset(opt, "cpus-per-task");
    slurm_option_reset(opt, "mem-per-cpu");
    slurm_option_reset(opt, "mem-per-gpu");
    slurm_option_reset(opt, "cpus-per-gpu");
    set_option("mem", "0");
    set_option("overlap", NULL);
    srun->exact = false;
}

void esp_srun_wrap_command(const char* program, const char* option) {
    slurm_opt_t* opt = options();
    const int count = COMMAND_IN(opt)->argc;
    char** words = xcalloc(count + 3, sizeof(char*));
    words[0] = xstrdup(program);
    words[1] = xstrdup(option);
    for (int at = 0; at < count; at++) words[at + 2] = COMMAND_IN(opt)->argv[at];
    xfree(COMMAND_IN(opt)->argv);
    COMMAND_IN(opt)->argv = words;
    COMMAND_IN(opt)->argc = count + 2;
}

// srun has loaded its MPI plugin by now, and mpi_g_client_init() does that only once. So the plugin
// is unloaded, and the new one loaded as in slurmstepd, by mpi_conf_recv_stepd(). That reads the
// name's length, the name, and the length of the plugin's settings.
bool esp_srun_load_pmi(const char* type) {
    const uint32_t length = strlen(type);
    const uint32_t no_settings = 0;
    int ends[2];
    if (length == 0 || length > 64 || pipe(ends) != 0) return false;
    const bool sent = write(ends[1], &length, sizeof length) == sizeof length &&
                      write(ends[1], type, length) == length &&
                      write(ends[1], &no_settings, sizeof no_settings) == sizeof no_settings;
    close(ends[1]);
    const bool loaded =
        sent && mpi_fini() == SLURM_SUCCESS && mpi_conf_recv_stepd(ends[0]) == SLURM_SUCCESS;
    close(ends[0]);
    return loaded;
}

char* esp_srun_config_path(const char* file_name) {
    char* found = get_extra_conf_path((char*)file_name);
    char* copy = strdup(found ? found : "");
    xfree(found);
    return copy;
}
