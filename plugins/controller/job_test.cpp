// SPDX-License-Identifier: GPL-2.0-or-later
#include "controller/job_test.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "controller/alarm.hpp"
#include "controller/caches.hpp"
#include "controller/comments.hpp"
#include "controller/job_spec.hpp"
#include "controller/slurm_trials.hpp"
#include "schedule/slice_wait.hpp"
#include "slurm/controller/job.h"

namespace espalier::controller {
namespace {

// Slurm tests a job under each QOS and reservation that it may have, and on its preferred nodes
// before the others. But it refuses or holds the job if any one of these can never do.
bool fits_in_another_way(esp_job_test* test, const SlurmJob& job) {
    if (esp_job_can_do_without_reservation(job.handle())) return fits_without_espalier(test);
    const std::string_view names = esp_job_qos_names(job.handle());
    const bool preferring = esp_test_is_of_preferred_nodes(test);
    if (names.empty() && !preferring) return false;
    const auto traits = traits_of(job.handle());
    return std::ranges::any_of(split(names.empty() ? traits.qos : names, ','), [&](auto qos) {
        const auto pool = job.terms().membership(traits, qos);
        if (!pool) return false;
        Groundwork none;
        SlurmTrials trials(test, job, *pool, none);
        return BestTrial(trials, trials.ways())
            .run({.question = Question::start_ever,
                  .max_level = lasting_limit(job.terms().span()),
                  .without_preference = preferring})
            .fits;
    });
}

// On our "never", select_nodes() holds the job by setting its priority to 0. The record keeps the
// priority, so that the next change of the cluster or of the job gives it its place back.
void prepare_for_hold(SlurmJob& job, std::string_view cause) {
    if (!esp_job_is_pending(job.handle())) return;
    auto record = job.record();
    if (const auto priority = esp_job_priority(job.handle()); priority > 0)
        record.priority = priority;
    job.set_record(record);
    set_comment(job, unfit_state(cause));
}

bool can_ever_start(esp_job_test* test, SlurmJob& job, SlurmTrials& trials) {
    const auto& terms = job.terms();
    const auto limit = lasting_limit(terms.span());
    if (!BestTrial(trials, trials.ways())
             .run({.question = Question::start_ever, .max_level = limit})
             .fits) {
        // A job that is too large for Slurm alone is held with Slurm's reason, and none of ours.
        const bool is_restricted = hides_anything(terms, trials.restriction()) ||
                                   limit != unlimited || !terms.slices().empty();
        if (!is_restricted || !fits_without_espalier(test)) return false;
        if (!fits_in_another_way(test, job)) {
            prepare_for_hold(job, why_unfit(terms, size_of(job.handle()), trials.restriction(),
                                            trials.ways().claim));
            return false;
        }
    }
    comment_fit(job);
    return true;
}

bool start_or_plan(esp_job_test* test, SlurmJob& job, SlurmTrials& trials) {
    BestTrial best(trials, trials.ways());
    const auto verdict = decide_slices_and_span(
        {.slices = job.terms().slices(), .may_take_busy_cores = esp_test_may_take_busy_cores(test)},
        {.question = question_of(test),
         .span = job.terms().span(),
         .wait_began = job.record().span_wait_began,
         .can_preempt = trials.ways().can_preempt,
         .is_backfill = esp_test_is_backfill(test)},
        best);
    if (verdict.wait_began != job.record().span_wait_began) {
        auto record = job.record();
        record.span_wait_began = verdict.wait_began;
        job.set_record(record);
    }
    if (verdict.start) esp_test_set_start(test, *verdict.start);
    if (verdict.wake_at) wake_scheduler_at(*verdict.wake_at);
    if (verdict.waiting) comment_waiting(job, *verdict.waiting);
    if (verdict.waits_though_lapsed) set_comment(job, lapsed_state);
    return verdict.fits;
}

}  // namespace

bool test_job(esp_job_test* test, SlurmJob& job) {
    const bool asks_if_ever = question_of(test) == Question::start_ever;
    const auto pool = job.membership();
    SlurmTrials trials(test, job, pool.value_or(std::nullopt), groundwork_for(test));
    if (job.cluster().policy.mode == Mode::observe) return trials.observe();
    if (!pool) {
        if (*esp_job_qos_names(job.handle()) != 0 && fits_in_another_way(test, job))
            return asks_if_ever;
        prepare_for_hold(job, pool.error());
        return false;
    }
    if (esp_job_is_pending(job.handle())) comment_queued(job);
    if (!(asks_if_ever ? can_ever_start(test, job, trials) : start_or_plan(test, job, trials)))
        return false;
    // Nodes that backfill held for a member would be closed to all other jobs.
    return !(esp_test_is_backfill(test) && job.terms().must_yield() &&
             esp_test_start(test) > trials.now());
}

}  // namespace espalier::controller
