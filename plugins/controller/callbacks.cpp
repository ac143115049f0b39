// SPDX-License-Identifier: GPL-2.0-or-later
// Where Slurm's calls enter C++, and so where exceptions stop.

#include "slurm/controller/callbacks.h"

#include <limits>

#include "controller/admission.hpp"
#include "controller/alarm.hpp"
#include "controller/books.hpp"
#include "controller/housekeeping.hpp"
#include "controller/job_fields.hpp"
#include "controller/log.hpp"
#include "controller/memory/admission.hpp"
#include "controller/scheduling.hpp"
#include "controller/trials.hpp"
#include "controller/update.hpp"
#include "slurm/controller/job.h"
#include "slurm/controller/job_writes.h"
#include "slurm/controller/submission.h"

using namespace espalier;
using namespace espalier::controller;

bool esp_on_configured() {
    bool may_run = false;
    forget_books();
    if (guarded("reading the configuration", [&] { may_run = reload_site(); })) return may_run;
    return site() != nullptr;
}

void esp_on_cluster_changed() {
    forget_books();
    guarded("following a change of the cluster", [] {
        refresh_site();
        if (const auto state = site()) align_queue(*state);
    });
}

void esp_on_stop() {
    guarded("stopping", stop_housekeeping);
    guarded("stopping", stop_alarm);
}

bool esp_on_job_test(esp_job_test* test) {
    std::optional<bool> fits;
    bool promised = true;
    const bool finished = guarded("the test of a job", [&] {
        follow_moved_nodes();
        const auto state = site();
        if (!state || state->policy.mode == Mode::off) return;
        const auto& policy = state->policy;
        promised = policy.mode == Mode::active;
        JobNotes notes(esp_test_job(test), *state);
        promised &= notes.has_span() || !policy.pools.empty() || !notes.record().among.empty() ||
                    notes.wholeness() != Wholeness::never;
        before_test(test, notes, *state);
        const bool found = test_job(test, notes, *state);
        after_test(test, found, notes, *state);
        fits = found;
    });
    if (fits) return *fits;
    // A job waits rather than break a promise, but must not be told that it can never run.
    if (!finished && promised && esp_test_question(test) != ESP_START_EVER) return false;
    return fits_without_espalier(test);
}

bool esp_on_offer(esp_offer* offer) {
    return Narrowing::on_offer(offer);
}

bool esp_awaits_offer() {
    return Narrowing::awaits_offer();
}

void esp_on_core_reservation(esp_reservation* reservation, const char* partition) {
    guarded("the choice of a reservation's cores", [&] {
        const auto state = site();
        if (!state || state->policy.mode != Mode::active || state->policy.pools.empty()) return;
        JobTraits traits;
        traits.partition = partition;
        traits.user = std::numeric_limits<std::uint32_t>::max();
        const auto pool = find_membership(state->policy.pools, state->plan, traits);
        const JobView view(pool.value_or(std::nullopt), *state);
        esp_reservation_choose(reservation, view.get());
    });
}

void esp_on_job_start(esp_job* job) {
    guarded("the start of a job", [&] {
        const auto state = site();
        if (!state || state->policy.mode != Mode::active) start_unwatched(job);
        if (!state || state->policy.mode == Mode::off) return;
        book_start(job, *state);
        JobNotes notes(job, *state);
        log_start(notes, *state);
        if (state->policy.mode != Mode::active) return;
        keep_fields_for_run(notes, *state);
        notes.note_started();
    });
}

void esp_on_job_end(esp_job* job) {
    guarded("the end of a job", [&] {
        book_end(job);
        const auto state = site();
        if (!state) return;
        const JobNotes notes(job, *state);
        const bool may_return = esp_job_may_be_requeued(job);
        if (may_return && notes.record().exclusive) esp_job_tell_siblings_of_exclusiveness(job);
        if ((may_return && esp_job_comment(job)) || has_borrowed_fields(notes.record()))
            tidy_job_soon(esp_job_id(job));
    });
}

void esp_on_jobs_resized() {
    forget_books();
}

void esp_on_job_update(esp_job* job, bool sets_priority) {
    guarded("the update of a job", [&] {
        const auto state = site();
        if (!state) return;
        JobNotes notes(job, *state);
        give_fields_back(notes, *state);
        // What an operator sets stands, even if it is the priority that Espalier would give back.
        auto record = notes.record();
        if (sets_priority) record.priority.reset();
        notes.set_record(record);
    });
}

bool esp_on_options_update(esp_job* job, const esp_submission* changes) {
    bool accepted = false;
    guarded("the update of a job's options", [&] {
        const auto state = site();
        const auto done = state ? update_options(job, changes, *state) : Result<void>{};
        accepted = done.has_value();
        if (accepted) return;
        log(ESP_LOG_INFO, "JobId={} keeps its options: {}", esp_job_id(job), done.error().message);
    });
    return accepted;
}

bool esp_on_submission(esp_submission* submission) {
    bool accepted = true;
    bool has_options = true;
    const bool finished = guarded("the check of a submission", [&] {
        has_options = first_option(submission).has_value();
        follow_moved_nodes();
        const auto state = site();
        const auto verdict = admit(submission, state.get());
        if (verdict) return;
        const auto mode = state ? state->policy.mode : Mode::active;
        accepted = mode != Mode::active;
        if (!accepted) esp_submission_tell(submission, verdict.error().message.c_str());
        if (mode == Mode::observe) {
            log(ESP_LOG_INFO, "observe: would have refused a job of user {}: {}",
                esp_submission_read(submission, nullptr).user, verdict.error().message);
        }
    });
    if (finished || !has_options) return accepted;
    esp_submission_tell(submission,
                        "the controller could not check the job's options; submit it again");
    return false;
}
