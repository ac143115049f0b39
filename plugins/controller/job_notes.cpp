// SPDX-License-Identifier: GPL-2.0-or-later
#include "controller/job_notes.hpp"

#include "compat/cluster.h"
#include "compat/job.h"
#include "controller/log.hpp"
#include "controller/memory/admission.hpp"
#include "controller/mpi/admission.hpp"
#include "policy/comment.hpp"

namespace espalier::controller {
namespace {

Result<JobRecord> record_of(const esp_job* job) {
    const char* text = esp_job_variable(job, record_variable);
    return text ? decode_record(text) : JobRecord{};
}

std::string_view comment_of(const esp_job* job) {
    const char* text = esp_job_comment(job);
    return text ? text : "";
}

}  // namespace

JobNotes::JobNotes(esp_job* job, const SiteState& site)
    : job_(job),
      site_(&site),
      rules_(&site.policy.rules_for(esp_partition_name(esp_job_partition(job)))),
      record_(record_of(job)),
      span_(rules_->span_for(record_ ? record_->span : std::nullopt)) {}

std::optional<std::time_t> JobNotes::deadline() const {
    if (!span_.wait || !record_) return std::nullopt;
    const auto& began = record_->span_wait_began;
    return began ? std::optional(*began + span_.wait->count()) : std::nullopt;
}

void JobNotes::begin_wait(std::time_t now) {
    if (!record_) record_ = JobRecord{};
    if (record_->span_wait_began) return;
    record_->span_wait_began = now;
    store_record();
}

void JobNotes::note_waiting(std::optional<unsigned> level,
                            std::optional<unsigned> level_now) const {
    comment(waiting_comment({level, level_now, deadline()}, span_, site_->policy.levels));
}

void JobNotes::note_lapsed() const {
    comment(lapsed_comment(span_, site_->policy.levels));
}

void JobNotes::note_queued() const {
    if (!has_span()) {
        // In another of its partitions the job may have a span.
        if (!is_waiting_comment(comment_of(job_))) comment(std::nullopt);
    } else if (!is_waiting_comment(comment_of(job_))) {
        const bool known = span_.kind == Span::Kind::level;
        note_waiting(known ? std::optional(span_.level) : std::nullopt, std::nullopt);
    }
}

void JobNotes::note_started() {
    if (!record_) {
        log(ESP_LOG_ERROR, "JobId={} started without its options: {}", esp_job_id(job_),
            record_.error().message);
    } else {
        const auto before = *record_;
        record_->span_wait_began.reset();  // a requeued job waits afresh
        start_memory(job_, *site_, *record_);
        start_mpi(job_, *site_, *record_);
        if (*record_ != before) store_record();
    }
    const auto footprint = site_->fabric.footprint(node_list(esp_job_nodes(job_)));
    if (footprint && (rules_->enabled || has_span())) {
        comment(placed_comment(*footprint, site_->fabric, span_, site_->policy.levels));
    } else {
        comment(std::nullopt);
    }
}

void JobNotes::store_record() const {
    esp_job_set_variable(job_, record_variable, encode_record(*record_).c_str());
}

void JobNotes::comment(const std::optional<std::string>& text) const {
    const auto whole = rewrite_comment(comment_of(job_), text.value_or(""));
    esp_job_set_comment(job_, whole.empty() ? nullptr : whole.c_str());
}

}  // namespace espalier::controller
