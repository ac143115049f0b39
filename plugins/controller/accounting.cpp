// SPDX-License-Identifier: GPL-2.0-or-later
#include "controller/accounting.hpp"

#include <algorithm>

#include "controller/log.hpp"
#include "controller/post.hpp"
#include "job/summary.hpp"
#include "slurm/controller/accounting.h"
#include "slurm/controller/job.h"

namespace espalier::controller {
namespace {

bool keeps_records(const Cluster& cluster) {
    return cluster.policy.accounting && cluster.is_active() && esp_storage_read().stores_jobs;
}

std::optional<Note> note_of(esp_job* handle, const Cluster& cluster) {
    const char* comment = esp_job_comment(handle);
    auto summary = read_summary(comment != nullptr ? comment : "");
    if (!summary) return std::nullopt;
    const auto row = esp_job_row_read(handle);
    // It was cancelled on its way back to the queue, and its run has been noted.
    if (row.has_run && is_waiting_state(summary->comment.state)) return std::nullopt;
    if (!row.has_run) {
        const SlurmJob job(handle, cluster);
        summary = never_started(
            *summary, span_wait_until(row.end, job.terms().span(), job.record().span_wait_began));
    }
    auto text = write_summary(std::move(*summary));
    if (text.empty()) return std::nullopt;
    return Note{.run = {.job = esp_job_id(handle), .submitted = row.submitted},
                .task = row.has_id_of_array ? std::optional(row.task) : std::nullopt,
                .text = std::move(text)};
}

}  // namespace

void set_up_accounting(const Cluster& cluster) {
    if (cluster.policy.accounting && !esp_storage_read().stores_jobs) {
        log(ESP_LOG_ERROR,
            "'accounting: true' has no effect, since no slurmdbd stores this cluster's jobs; "
            "'espalier check' has the remedy");
    }
    if (keeps_records(cluster)) open_post();
}

void account_for_run(esp_job* job, const Cluster& cluster) {
    if (!keeps_records(cluster)) return;
    if (auto note = note_of(job, cluster)) post(std::move(*note));
}

std::vector<Note> EndedJobs::find(const Cluster& cluster) {
    std::vector<Note> notes;
    if (!keeps_records(cluster)) return notes;
    std::vector<RunId> known;
    for (auto* job : all_jobs()) {
        const auto row = esp_job_row_read(job);
        if (!row.has_ended || (row.has_run && !is_first_)) continue;
        const RunId run{.job = esp_job_id(job), .submitted = row.submitted};
        if (!row.has_run) known.push_back(run);
        if (std::ranges::binary_search(known_, run)) continue;
        if (auto note = note_of(job, cluster)) notes.push_back(std::move(*note));
    }
    std::ranges::sort(known);
    known_ = std::move(known);
    is_first_ = false;
    return notes;
}

}  // namespace espalier::controller
