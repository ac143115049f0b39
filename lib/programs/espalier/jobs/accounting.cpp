// SPDX-License-Identifier: GPL-2.0-or-later
#include "programs/espalier/jobs/accounting.hpp"

#include <slurm/slurmdb.h>

namespace espalier::cli {

namespace {

std::string step_name(std::uint32_t id) {
    if (id == SLURM_BATCH_SCRIPT) return "batch";
    if (id == SLURM_INTERACTIVE_STEP) return "interactive";
    return id == SLURM_EXTERN_CONT ? "extern" : std::to_string(id);
}

EndedJob ended_job_of(const slurmdb_job_rec_t& job) {
    EndedJob ended{.name = text_of(job.jobname),
                   .state = job.state,
                   .nodes = text_of(job.nodes),
                   .memory = job.req_mem};
    for (const auto* step : items_of<slurmdb_step_rec_t>(job.steps)) {
        if ((step->state & JOB_STATE_BASE) != JOB_OOM) continue;
        ended.killed_steps.emplace_back(step_name(step->step_id.step_id), text_of(step->nodes));
    }
    return ended;
}

}  // namespace

Result<std::optional<EndedJob>> load_ended_job(const JobName& name) {
    slurm_selected_step_t wanted{};
    wanted.array_task_id = name.task.value_or(NO_VAL);
    wanted.het_job_offset = name.component.value_or(NO_VAL);
    wanted.step_id.job_id = name.id;
    wanted.step_id.step_id = wanted.step_id.step_het_comp = NO_VAL;
    slurmdb_job_cond_t condition{};
    condition.db_flags = SLURMDB_JOB_FLAG_NOTSET;
    condition.flags = JOBCOND_FLAG_NO_TRUNC;
    condition.step_list = slurm_list_create(nullptr);
    slurm_list_append(condition.step_list, &wanted);

    decltype(condition.step_list) jobs = nullptr;
    capture_log([&] {
        void* connection = slurmdb_connection_get(nullptr);
        jobs = slurmdb_jobs_get(connection, &condition);
        slurmdb_connection_close(&connection);
    });
    slurm_list_destroy(condition.step_list);
    if (jobs == nullptr) {
        return failure(
            "the controller no longer has the job, and slurmdbd does not answer; try sacct");
    }
    std::optional<EndedJob> found;
    for (const auto* job : items_of<slurmdb_job_rec_t>(jobs)) {
        if (found && job->jobid != name.id) continue;
        found = ended_job_of(*job);
    }
    slurm_list_destroy(jobs);
    return found;
}

}  // namespace espalier::cli
