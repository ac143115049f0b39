// SPDX-License-Identifier: GPL-2.0-or-later
#include "slurm/srun/layout.h"

#include "slurm/srun/options.h"

#include <slurm/spank.h>

#include "src/common/xmalloc.h"
#include "src/common/xstring.h"

#if ESP_SINCE(23, 2)
#include "src/common/spank.h"
#else
#include "src/common/plugstack.h"
#endif

esp_layout_wishes esp_srun_layout_wishes(void) {
    slurm_opt_t* opt = options();
    if (!opt || !opt->srun_opt) return (esp_layout_wishes){.node_list = ""};
    const uint32_t distribution = opt->distribution & SLURM_DIST_STATE_BASE;
    return (esp_layout_wishes){
        .has_distribution = distribution != 0 && distribution != SLURM_DIST_UNKNOWN,
        .types_distribution = slurm_option_set_by_cli(opt, 'm'),
        .is_shell = opt->srun_opt->pty || opt->srun_opt->interactive,
        .node_list = opt->nodelist ? opt->nodelist : "",
        .nodes = opt->nodes_set ? (uint32_t)opt->min_nodes : 0,
        .words = COMMAND_IN(opt)->argv,
        .word_count = COMMAND_IN(opt)->argv ? (size_t)COMMAND_IN(opt)->argc : 0};
}

void esp_srun_set_node_list(const char* hostlist) {
    slurm_opt_t* opt = options();
    xfree(opt->nodelist);
    opt->nodelist = xstrdup(hostlist);
}

bool esp_srun_spans_components(void) {
    void** components = dlsym(RTLD_DEFAULT, "opt_list");
    return components && *components;
}

// The start of struct spank_handle, which no header has.
typedef struct {
    int magic;
    void* plugin;
    int phase;
    struct spank_launcher_job_info* job;
} handle_start;

enum { handle_magic = 0x00a5a500 };

esp_layout esp_srun_layout(void* spank) {
    const handle_start* handle = spank;
    uint32_t job = 0;
    uint32_t tasks = 0;
    if (handle->magic != handle_magic || !handle->job ||
        spank_get_item(spank, S_JOB_ID, &job) != ESPANK_SUCCESS || handle->job->jobid != job ||
        spank_get_item(spank, S_JOB_TOTAL_TASK_COUNT, &tasks) != ESPANK_SUCCESS ||
        handle->job->step_layout->task_cnt != tasks) {
        return (esp_layout){.node_list = ""};
    }
    slurm_step_layout_t* layout = handle->job->step_layout;
    return (esp_layout){
        .slurms = layout,
        .node_list = layout->node_list,
        .nodes = layout->node_cnt,
        .tasks = layout->tasks,
        .is_arbitrary = (layout->task_dist & SLURM_DIST_STATE_BASE) == SLURM_DIST_ARBITRARY};
}

// srun sends the nodes these numbers, and uses them itself for input, output and PMI. The
// controller's copy is read only by sattach.
void esp_srun_renumber(const esp_layout* layout, const unsigned* first_ranks, bool keeps_groups) {
    slurm_step_layout_t* step = layout->slurms;
    for (uint32_t node = 0; node < step->node_cnt; node++) {
        for (uint32_t task = 0; task < step->tasks[node]; task++)
            step->tids[node][task] = first_ranks[node] + task;
    }
    // The nodes bind tasks by the distribution in srun's options. This one is read only by
    // _get_proc_mapping() of pmi2, which for a plane looks at each rank, and for a block writes a
    // short text from the counts alone.
    step->task_dist = keeps_groups ? SLURM_DIST_BLOCK : SLURM_DIST_PLANE;
}
