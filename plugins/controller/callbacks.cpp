// SPDX-License-Identifier: GPL-2.0-or-later
// Where Slurm's calls enter C++, and so where exceptions stop.

#include "compat/callbacks.h"

#include "compat/job.h"
#include "compat/submission.h"
#include "controller/admission.hpp"
#include "controller/alarm.hpp"
#include "controller/log.hpp"
#include "controller/narrowing.hpp"
#include "controller/scheduling.hpp"

using namespace espalier;
using namespace espalier::controller;

namespace {

bool places_jobs(const std::shared_ptr<const SiteState>& state) {
    return state && state->policy.mode != Mode::off && !state->fabric.empty();
}

}  // namespace

bool esp_on_configured() {
    bool may_run = false;
    if (guarded("reading the configuration", [&] { may_run = reload_site(); })) return may_run;
    return site() != nullptr;
}

void esp_on_stop() {
    guarded("stopping", stop_alarm);
}

bool esp_on_job_test(esp_job_test* test) {
    std::optional<bool> fits;
    bool promised = esp_job_variable(esp_test_job(test), record_variable) != nullptr;
    const bool finished = guarded("the test of a job", [&] {
        const auto state = site();
        if (!places_jobs(state)) return;
        JobNotes notes(esp_test_job(test), *state);
        promised = notes.has_span() && state->policy.mode == Mode::active;
        fits = test_job(test, notes, *state);
    });
    if (fits) return *fits;
    // A job with a span waits rather than break it, but must not be told that it can never run.
    const auto question = esp_test_question(test);
    if (!finished && promised && question != ESP_START_EVER) return false;
    return esp_test_run(test, {question, true, false}).fits;
}

bool esp_on_offer(esp_offer* offer) {
    return Narrowing::on_offer(offer);
}

void esp_on_job_start(esp_job* job) {
    guarded("the start of a job", [&] {
        const auto state = site();
        if (!places_jobs(state)) return;
        JobNotes notes(job, *state);
        log_start(notes, *state);
        if (state->policy.mode == Mode::active) notes.note_started();
    });
}

bool esp_on_submission(esp_submission* submission) {
    bool accepted = true;
    const bool finished = guarded("the check of a submission", [&] {
        const auto state = site();
        const auto verdict = admit(submission, state.get());
        if (verdict) return;
        const auto mode = state ? state->policy.mode : Mode::active;
        accepted = mode != Mode::active;
        if (!accepted) esp_submission_tell(submission, verdict.error().message.c_str());
        if (mode == Mode::observe) {
            log(ESP_LOG_INFO, "observe: would have refused a job of user {}: {}",
                esp_submission_read(submission).user, verdict.error().message);
        }
    });
    if (finished ||
        esp_submission_variable(submission, option_variable("span").c_str()) == nullptr) {
        return accepted;
    }
    esp_submission_tell(submission, "the controller could not check --span; submit the job again");
    return false;
}
