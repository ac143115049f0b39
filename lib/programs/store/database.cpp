// SPDX-License-Identifier: GPL-2.0-or-later
#include "programs/store/database.hpp"

#include <fmt/core.h>
#include <slurm/slurm_errno.h>

#include "slurm/client/answers.hpp"
#include "slurm/client/job_selection.hpp"

namespace espalier::store {
namespace {

tl::unexpected<Error> cannot(std::string_view what) {
    return failure(fmt::format("cannot {}: {}", what, slurm_strerror(errno)));
}

AccountedRun run_of(const slurmdb_job_rec_t& job) {
    return {.run = {.job = job.jobid, .submitted = job.submit},
            .array = job.array_job_id,
            .task = job.array_task_id != NO_VAL ? std::optional(job.array_task_id) : std::nullopt,
            .state = job.state,
            .end = job.end,
            .comment = text_of(job.system_comment)};
}

constexpr auto just_these_jobs = JOBCOND_FLAG_NO_STEP | JOBCOND_FLAG_NO_TRUNC |
                                 JOBCOND_FLAG_NO_WHOLE_HETJOB | JOBCOND_FLAG_NO_DEFAULT_USAGE;

}  // namespace

Database::Database(std::string cluster)
    : cluster_(std::move(cluster)), connection_(slurmdb_connection_get(nullptr)) {}

Database::~Database() {
    slurmdb_connection_close(&connection_);
}

Result<std::vector<AccountedRun>> Database::rows_for(std::span<const Note> notes) {
    JobSelection selection(just_these_jobs | JOBCOND_FLAG_DUP);
    selection.in_cluster(cluster_);
    for (const auto& note : notes) selection.add_job(note.run.job, note.task);
    auto* const jobs = slurmdb_jobs_get(connection_, selection.get());
    if (jobs == nullptr) return cannot("read jobs");
    std::vector<AccountedRun> rows;
    for (const auto* job : items_of<slurmdb_job_rec_t>(jobs)) rows.push_back(run_of(*job));
    slurm_list_destroy(jobs);
    return rows;
}

Result<bool> Database::write(const RowWrite& change) {
    const auto& row = *change.row;
    JobSelection selection(just_these_jobs);
    selection.in_cluster(cluster_);
    // Where its own id will do, slurmdbd need not look through the array.
    selection.add_job(row.run.job, row.run.job == row.array ? row.task : std::nullopt);
    selection.ended_as(row.state, row.end);
    auto comment = change.comment;
    slurmdb_job_rec_t fields{};
    fields.derived_ec = NO_VAL;
    fields.system_comment = comment.data();
    auto* const changed = slurmdb_job_modify(connection_, selection.get(), &fields);
    if (changed == nullptr && errno == SLURM_NO_CHANGE_IN_DATA) return false;
    if (changed == nullptr) return cannot("change a job");
    const bool found = slurm_list_count(changed) > 0;
    slurm_list_destroy(changed);
    return found;
}

Result<void> Database::commit(bool keep) {
    if (slurmdb_connection_commit(connection_, keep) != SLURM_SUCCESS) return cannot("commit");
    return {};
}

}  // namespace espalier::store
