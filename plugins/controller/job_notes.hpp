// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <optional>
#include <string>

#include "controller/site.hpp"
#include "schedule/terms.hpp"

namespace espalier::controller {

// What Espalier keeps with a job, its record and its SystemComment, read under the policy of the
// partition being tried.
class JobNotes {
public:
    JobNotes(esp_job* job, const SiteState& site);

    esp_job* job() const { return job_; }
    const PlacementRules& rules() const { return *rules_; }
    const Fabric& fabric() const;
    const Span& span() const { return span_; }
    bool has_span() const { return span_.kind != Span::Kind::none; }

    // An unreadable one reads as empty.
    const JobRecord& record() const { return record_; }
    void set_record(const JobRecord& record);

    // Fails with the cause if the job names a pool that it cannot have.
    tl::expected<Membership, std::string> membership() const;
    tl::expected<Membership, std::string> membership_with(std::string_view qos) const;
    Wholeness wholeness() const { return wholeness_of(record_, site_->policy, partition_); }
    bool gets_whole_nodes() const;  // once it has its nodes
    std::string_view partition() const { return partition_; }

    // When the span lapses, once its wait has begun.
    std::optional<std::time_t> deadline() const;
    void begin_wait(std::time_t now);

    // `level` is the limit, where known; `level_now` what the job could have without it.
    void note_waiting(std::optional<unsigned> level, std::optional<unsigned> level_now) const;
    void note_lapsed() const;

    // The job can never run as things are, or can after all.
    void note_unfit(std::string_view cause);
    void note_fit() const;

    // Replaces what an earlier run of a requeued job left, but not a reason for waiting.
    void note_queued() const;

    void note_updated() const;
    void note_started();

private:
    std::string options() const;
    void comment(std::string_view state) const;

    esp_job* job_;
    const SiteState* site_;
    std::string_view partition_;
    const PlacementRules* rules_;
    JobRecord record_;
    std::optional<Error> unreadable_;
    Span span_;
};

std::vector<esp_job*> all_jobs();

}  // namespace espalier::controller
