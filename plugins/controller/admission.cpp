// SPDX-License-Identifier: GPL-2.0-or-later
#include "controller/admission.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "controller/housekeeping.hpp"
#include "controller/job_spec.hpp"
#include "controller/mpi_stack.hpp"
#include "controller/task_fill.hpp"
#include "job/options_text.hpp"
#include "schedule/admission.hpp"
#include "slurm/controller/daemon.h"

namespace espalier::controller {
namespace {

// To Slurm, a job for whole nodes is an exclusive one, and stays so if Espalier is taken away.
void set_exclusiveness(esp_submission* submission, JobRecord& record) {
    if (!record.whole_nodes) return;
    const auto job = esp_submission_read(submission, nullptr);
    record.also_exclusive = job.exclusive || job.specialises_cores;
    esp_submission_set_exclusive(submission, true);
}

// Slurm starts srun's job at once only if no pending job is ahead of it. Behind pending members it
// would wait for the scheduling pass that comes once a minute.
void hasten_members(const Cluster& cluster, const Applicant& job) {
    if (std::ranges::any_of(job.partitions, [&](const std::string& partition) {
            return cluster.queueing().separate_partitions.contains(partition);
        })) {
        esp_wake_scheduler();
    }
}

Result<void> fill_record(esp_submission* submission, const TypedOptions& typed,
                         const Cluster& cluster, JobRecord& record) {
    const auto job = applicant_of(submission);
    if (auto done = admit_options(cluster, typed, job, record); !done) return done;
    if (auto done = admit_stack(submission, cluster, record); !done) return done;
    if (cluster.policy.mode == Mode::off) return {};
    if (cluster.is_active()) admit_fill(submission, record);
    const auto fit = check_fit(cluster, record, job);
    if (!fit) return tl::unexpected(fit.error());
    if (!cluster.is_active()) return {};
    if (const auto notice = sharing_notice(cluster, record, job, *fit); !notice.empty())
        esp_submission_tell(submission, notice.c_str());
    set_exclusiveness(submission, record);
    hasten_members(cluster, job);
    // Slurm does not test a held job, and a test is what writes the comment.
    if (esp_submission_is_held(submission)) look_for_held_jobs_soon();
    return {};
}

}  // namespace

Result<void> adopt_options_text(esp_submission* submission) {
    // An earlier job_submit plugin may have changed the script's, so that comes before the copy
    // which the command sends in case the job has no such environment.
    const char* text = esp_submission_script_variable(submission, options_text_variable);
    if (text == nullptr) text = esp_submission_variable(submission, options_text_entry);
    if (text == nullptr) return {};
    const auto options = parse_options_text(text);
    esp_submission_set_variable(submission, options_text_entry, nullptr);
    if (!options) return tl::unexpected(options.error());
    for (const auto& [name, value] : *options) {
        const auto entry = option_variable(name);
        if (esp_submission_variable(submission, entry.c_str()) == nullptr)
            esp_submission_set_variable(submission, entry.c_str(), value.c_str());
    }
    return {};
}

Result<void> admit(esp_submission* submission, const TypedOptions& typed, const Cluster* cluster) {
    // A record that arrives with a job was written by the user, or inherited from another job.
    esp_submission_set_variable(submission, record_variable, nullptr);
    if (cluster == nullptr) {
        if (typed.empty()) return {};
        return failure(
            fmt::format("--{} is not in force until slurmctld is restarted; submit without it",
                        typed.begin()->first));
    }
    JobRecord record;
    auto verdict = fill_record(submission, typed, *cluster, record);
    // Outside mode active a refused job is queued all the same.
    if (record != JobRecord{})
        esp_submission_set_variable(submission, record_variable, encode_record(record).c_str());
    return verdict;
}

}  // namespace espalier::controller
