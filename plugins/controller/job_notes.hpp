// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <optional>
#include <string>

#include "controller/site.hpp"
#include "policy/job_record.hpp"

namespace espalier::controller {

// What Espalier keeps with a job, its record and its SystemComment, read under the policy of the
// partition being tried.
class JobNotes {
public:
    JobNotes(esp_job* job, const SiteState& site);

    esp_job* job() const { return job_; }
    const PlacementRules& rules() const { return *rules_; }
    const Span& span() const { return span_; }
    bool has_span() const { return span_.kind != Span::Kind::none; }

    // When the span lapses, once its wait has begun.
    std::optional<std::time_t> deadline() const;
    void begin_wait(std::time_t now);

    // `level` is the limit, where known; `level_now` what the job could have without it.
    void note_waiting(std::optional<unsigned> level, std::optional<unsigned> level_now) const;
    void note_lapsed() const;

    // Replaces what an earlier run of a requeued job left, but not a reason for waiting.
    void note_queued() const;

    void note_started();

private:
    void store_record() const;
    void comment(const std::optional<std::string>& text) const;

    esp_job* job_;
    const SiteState* site_;
    const PlacementRules* rules_;
    Result<JobRecord> record_;
    Span span_;
};

}  // namespace espalier::controller
