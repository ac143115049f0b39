// SPDX-License-Identifier: GPL-2.0-or-later
#include "programs/espalier/jobs/accounting.hpp"

#include "slurm/client/job_selection.hpp"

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
                   .memory = job.req_mem,
                   .comment = text_of(job.system_comment)};
    for (const auto* step : items_of<slurmdb_step_rec_t>(job.steps)) {
        if ((step->state & JOB_STATE_BASE) != JOB_OOM) continue;
        ended.killed_steps.emplace_back(step_name(step->step_id.step_id), text_of(step->nodes));
    }
    return ended;
}

}  // namespace

Result<std::optional<EndedJob>> load_ended_job(const JobName& name) {
    JobSelection selection(JOBCOND_FLAG_NO_TRUNC);
    selection.add_job(name.id, name.task, name.component);
    decltype(slurm_list_create(nullptr)) jobs = nullptr;
    capture_log([&] {
        void* connection = slurmdb_connection_get(nullptr);
        jobs = slurmdb_jobs_get(connection, selection.get());
        slurmdb_connection_close(&connection);
    });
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
