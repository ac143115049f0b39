// SPDX-License-Identifier: GPL-2.0-or-later
// Where Slurm's calls enter C++, and so where exceptions stop.

#include "slurm/controller/callbacks.h"

#include <limits>

#include "controller/accounting.hpp"
#include "controller/admission.hpp"
#include "controller/alarm.hpp"
#include "controller/caches.hpp"
#include "controller/comments.hpp"
#include "controller/current_cluster.hpp"
#include "controller/housekeeping.hpp"
#include "controller/job_fields.hpp"
#include "controller/job_spec.hpp"
#include "controller/job_test.hpp"
#include "controller/job_view.hpp"
#include "controller/log.hpp"
#include "controller/memory_watch.hpp"
#include "controller/mpi_stack.hpp"
#include "controller/rank_order.hpp"
#include "controller/slurm_trials.hpp"
#include "controller/start_log.hpp"
#include "controller/task_fill.hpp"
#include "controller/update.hpp"
#include "job/memory_facts.hpp"
#include "job/summary.hpp"
#include "slurm/controller/job.h"
#include "slurm/controller/job_writes.h"
#include "slurm/controller/memory_facts.h"
#include "slurm/controller/submission.h"

using namespace espalier;
using namespace espalier::controller;

bool esp_on_configured() {
    bool may_run = false;
    clear_caches();
    if (!guarded("reading the configuration", [&] { may_run = reload_policy(); }))
        return current_cluster() != nullptr;
    if (may_run) guarded("setting up accounting", [] { set_up_accounting(*current_cluster()); });
    return may_run;
}

void esp_on_cluster_changed() {
    clear_caches();
    guarded("following a change of the cluster", [] {
        refresh_cluster();
        if (const auto cluster = current_cluster()) align_queue(*cluster);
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
        follow_registered_gpus();
        const auto cluster = current_cluster();
        if (!cluster || cluster->policy.mode == Mode::off) return;
        promised = cluster->is_active();  // until the job's terms have been read
        SlurmJob job(esp_test_job(test), *cluster);
        promised = job.terms().has_promise();
        before_test(test, job);
        const bool found = test_job(test, job);
        after_test(test, found, job);
        fits = found;
    });
    if (fits) return *fits;
    drop_groundwork();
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
        const auto cluster = current_cluster();
        if (!cluster || !cluster->is_active() || cluster->policy.pools.empty()) return;
        // As for a job of that partition that is no user's.
        const JobRecord no_options;
        const Terms terms(*cluster, no_options, partition);
        const auto pool = terms.membership({.user = std::numeric_limits<std::uint32_t>::max()}, "");
        const JobView view(pool.value_or(std::nullopt), *cluster);
        esp_reservation_choose(reservation, view.get());
    });
}

namespace {

void write_start(SlurmJob& job) {
    if (const auto& error = job.record_error())
        log(ESP_LOG_ERROR, "JobId={} started without its options: {}", job.id(), error->message);
    keep_fields_for_run(job);
    auto record = job.record();
    const auto span_wait =
        span_wait_until(std::time(nullptr), job.terms().span(), record.span_wait_began);
    record.span_wait_began.reset();  // a requeued job waits afresh
    job.set_record(record);
    start_watched(job);
    export_stack(job);
    export_fill(job.handle(), job.record());
    comment_placed(job);
    comment_span_wait(job, span_wait);
}

}  // namespace

void esp_on_job_start(esp_job* handle) {
    guarded("the start of a job", [&] {
        const auto cluster = current_cluster();
        if (!cluster || !cluster->is_active()) start_unwatched(handle);
        withdraw_order(handle);
        if (!cluster || cluster->policy.mode == Mode::off) return;
        cache_start(handle, *cluster);
        SlurmJob job(handle, *cluster);
        log_start(job);
        if (cluster->is_active()) write_start(job);
        export_order(job);
    });
}

void esp_on_job_end(esp_job* handle) {
    guarded("the end of a job", [&] {
        cache_end(handle);
        const auto cluster = current_cluster();
        if (!cluster) return;
        const SlurmJob job(handle, *cluster);
        const bool may_return = esp_job_may_be_requeued(handle);
        if (may_return && job.record().exclusive) esp_job_tell_siblings_of_exclusiveness(handle);
        if ((may_return && esp_job_comment(handle)) || has_borrowed_fields(job.record()))
            tidy_job_soon(esp_job_id(handle));
        account_for_run(handle, *cluster);
    });
}

void esp_on_jobs_resized() {
    clear_caches();
}

void esp_on_job_update(esp_job* handle, bool sets_priority) {
    drop_groundwork();
    guarded("the update of a job", [&] {
        const auto cluster = current_cluster();
        if (!cluster) return;
        SlurmJob job(handle, *cluster);
        give_fields_back(job);
        // What an operator sets stands, even if it is the priority that Espalier would give back.
        auto record = job.record();
        if (sets_priority) record.priority.reset();
        job.set_record(record);
    });
}

bool esp_on_options_update(esp_job* handle, const esp_submission* changes) {
    bool accepted = false;
    guarded("the update of a job's options", [&] {
        const auto cluster = current_cluster();
        const auto done = cluster ? apply_update(handle, changes, *cluster) : Result<void>{};
        accepted = done.has_value();
        if (accepted) return;
        log(ESP_LOG_INFO, "JobId={} keeps its options: {}", esp_job_id(handle),
            done.error().message);
    });
    return accepted;
}

void esp_on_memory_facts(esp_job* job, const char* text) {
    guarded("a node's note on memory", [&] {
        const char* comment = esp_job_comment(job);
        const auto whole = add_facts(comment ? comment : "", read_facts(text));
        if (!whole.empty()) esp_job_set_comment(job, whole.c_str());
    });
}

bool esp_on_submission(esp_submission* submission) {
    bool accepted = true;
    bool has_options = true;
    const bool finished = guarded("the check of a submission", [&] {
        const auto adopted = adopt_options_text(submission);
        const auto typed = options_in(submission, option_variable);
        has_options = !adopted || !typed.empty();
        follow_moved_nodes();
        const auto cluster = current_cluster();
        auto verdict = admit(submission, typed, cluster.get());
        if (!adopted) verdict = adopted;
        if (verdict) return;
        const auto mode = cluster ? cluster->policy.mode : Mode::active;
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
