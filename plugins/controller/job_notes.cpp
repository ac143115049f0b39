// SPDX-License-Identifier: GPL-2.0-or-later
#include "controller/job_notes.hpp"

#include "controller/log.hpp"
#include "controller/memory/admission.hpp"
#include "controller/mpi/admission.hpp"
#include "job/comment.hpp"
#include "slurm/controller/cluster.h"
#include "slurm/controller/job.h"
#include "slurm/controller/job_writes.h"

namespace espalier::controller {
namespace {

std::string_view comment_of(const esp_job* job) {
    const char* text = esp_job_comment(job);
    return text ? text : "";
}

}  // namespace

JobNotes::JobNotes(esp_job* job, const SiteState& site)
    : job_(job),
      site_(&site),
      partition_(esp_partition_name(esp_job_partition(job))),
      rules_(&site.policy.rules_for(partition_)) {
    if (const char* text = esp_job_variable(job, record_variable)) {
        auto record = decode_record(text);
        if (record) {
            record_ = std::move(*record);
        } else {
            unreadable_ = record.error();
        }
    }
    if (!fabric().empty()) span_ = rules_->span_for(record_.span);
}

const Fabric& JobNotes::fabric() const {
    return site_->fabric_in(esp_job_partition(job_));
}

void JobNotes::set_record(const JobRecord& record) {
    if (record == record_) return;
    esp_job_set_variable(job_, record_variable, encode_record(record).c_str());
    record_ = record;
}

tl::expected<Membership, std::string> JobNotes::membership() const {
    return membership_with(esp_job_read_traits(job_).qos);
}

tl::expected<Membership, std::string> JobNotes::membership_with(std::string_view qos) const {
    if (site_->policy.pools.empty() && record_.core_pool.empty()) return Membership{};
    const auto job = esp_job_read_traits(job_);
    const auto gres =
        fmt::format("{},{},{},{}", job.gres[0], job.gres[1], job.gres[2], job.gres[3]);
    return find_membership(
        site_->policy.pools, site_->plan,
        {partition_, qos, job.account, job.user, gres_kinds_in(gres), record_.core_pool});
}

bool JobNotes::gets_whole_nodes() const {
    if (wholeness() == Wholeness::on_several_nodes) return esp_nodes_count(esp_job_nodes(job_)) > 1;
    return wholeness() == Wholeness::always;
}

std::optional<std::time_t> JobNotes::deadline() const {
    const auto& began = record_.span_wait_began;
    if (!span_.wait || !began) return std::nullopt;
    return *began + span_.wait->count();
}

void JobNotes::begin_wait(std::time_t now) {
    auto record = record_;
    record.span_wait_began = record.span_wait_began.value_or(now);
    set_record(record);
}

void JobNotes::note_waiting(std::optional<unsigned> level,
                            std::optional<unsigned> level_now) const {
    comment(waiting_state({level, level_now, deadline()}, site_->policy.levels));
}

void JobNotes::note_lapsed() const {
    comment(lapsed_state);
}

void JobNotes::note_unfit(std::string_view cause) {
    if (!esp_job_is_pending(job_)) return;
    // Slurm is about to hold the job; the next change of the site gives it its place back.
    auto record = record_;
    if (esp_job_priority(job_) > 0) record.priority = esp_job_priority(job_);
    set_record(record);
    comment(unfit_state(cause));
}

void JobNotes::note_fit() const {
    if (!is_unfit_comment(comment_of(job_))) return;
    note_updated();
}

void JobNotes::note_updated() const {
    comment("");
    note_queued();
}

void JobNotes::note_queued() const {
    // In another of its partitions the job may have a span.
    if (is_waiting_comment(comment_of(job_))) return;
    if (!has_span()) return comment(options().empty() ? "" : queued_state);
    const bool known = span_.kind == Span::Kind::level;
    note_waiting(known ? std::optional(span_.level) : std::nullopt, std::nullopt);
}

void JobNotes::note_started() {
    if (unreadable_) {
        log(ESP_LOG_ERROR, "JobId={} started without its options: {}", esp_job_id(job_),
            unreadable_->message);
    }
    auto record = record_;
    record.span_wait_began.reset();  // a requeued job waits afresh
    start_memory(job_, *site_, record);
    start_mpi(job_, *site_, record);
    set_record(record);

    const auto nodes = node_list(esp_job_nodes(job_));
    const auto footprint = fabric().footprint(nodes);
    const auto pool = membership().value_or(std::nullopt);
    if (!(footprint && rules_->enabled) && !pool && options().empty()) return comment("");
    comment(placed_state(footprint, nodes.size(),
                         pool ? std::string_view(site_->policy.pools[*pool].name) : "", fabric(),
                         site_->policy.levels));
}

std::string JobNotes::options() const {
    return describe_options(record_, span_, site_->policy.levels);
}

// An empty state takes Espalier's line away.
void JobNotes::comment(std::string_view state) const {
    const auto whole =
        rewrite_comment(comment_of(job_), state.empty() ? "" : signed_comment(state, options()));
    esp_job_set_comment(job_, whole.empty() ? nullptr : whole.c_str());
}

std::vector<esp_job*> all_jobs() {
    std::vector<esp_job*> jobs(esp_job_count());
    esp_jobs_list(jobs.data());
    return jobs;
}

}  // namespace espalier::controller
