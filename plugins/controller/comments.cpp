// SPDX-License-Identifier: GPL-2.0-or-later
#include "controller/comments.hpp"

#include "job/summary.hpp"
#include "schedule/span_wait.hpp"
#include "slurm/controller/job.h"
#include "slurm/controller/job_writes.h"

namespace espalier::controller {
namespace {

std::string_view text_of_comment(const SlurmJob& job) {
    const char* text = esp_job_comment(job.handle());
    return text ? text : "";
}

void replace_comment(const SlurmJob& job, const std::string& whole) {
    esp_job_set_comment(job.handle(), whole.empty() ? nullptr : whole.c_str());
}

Comment options_of(const SlurmJob& job) {
    return comment_for(job.terms().options_in_force(), job.cluster().policy.levels);
}

bool has_options(const SlurmJob& job) {
    return options_of(job) != Comment{};
}

}  // namespace

void set_comment(const SlurmJob& job, std::string_view state) {
    auto comment = state.empty() ? Comment{} : options_of(job);
    comment.state = state;
    replace_comment(job, rewrite_comment(text_of_comment(job), write_comment(comment)));
}

void comment_waiting(const SlurmJob& job, const Waiting& waiting) {
    set_comment(job, waiting_state(waiting, job.cluster().policy.levels));
}

void comment_queued(const SlurmJob& job) {
    if (is_waiting_state(read_comment(text_of_comment(job)).state)) return;
    const auto span = job.terms().span();
    const bool has_span = span.kind != Span::Kind::none;
    if (!has_span && job.terms().slices().empty())
        return set_comment(job, has_options(job) ? queued_state : "");
    comment_waiting(
        job, {.level = span.kind == Span::Kind::level ? std::optional(span.level) : std::nullopt,
              .level_now = std::nullopt,
              .until = lapse_of(span, job.record().span_wait_began),
              .slices = has_span ? Slices{} : job.terms().slices()});
}

void comment_afresh(const SlurmJob& job) {
    set_comment(job, "");
    comment_queued(job);
}

void comment_fit(const SlurmJob& job) {
    if (is_unfit_state(read_comment(text_of_comment(job)).state)) comment_afresh(job);
}

void comment_placed(const SlurmJob& job) {
    const auto& terms = job.terms();
    const auto& policy = job.cluster().policy;
    const auto nodes = job.nodes();
    const auto footprint = terms.fabric().footprint(nodes);
    const auto pool = job.membership().value_or(std::nullopt);
    if (!(footprint && terms.rules().enabled) && !pool && !has_options(job))
        return set_comment(job, "");
    set_comment(job, placed_state(footprint, nodes.size(),
                                  pool ? std::string_view(policy.pools[*pool].name) : "",
                                  terms.fabric(), policy.levels));
}

void comment_span_wait(const SlurmJob& job, std::chrono::seconds wait) {
    if (!job.cluster().policy.accounting) wait = {};
    replace_comment(job, with_span_wait(text_of_comment(job), wait));
}

}  // namespace espalier::controller
