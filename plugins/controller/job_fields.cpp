// SPDX-License-Identifier: GPL-2.0-or-later
#include "controller/job_fields.hpp"

#include <utility>

#include "controller/housekeeping.hpp"
#include "slurm/controller/cluster.h"
#include "slurm/controller/job.h"
#include "slurm/controller/job_writes.h"

namespace espalier::controller {
namespace {

// Guarded by the job write lock.
struct LastTest {
    std::uint32_t changed_job = 0;  // whose fields it left changed
    std::uint32_t waiting_job = 0;  // that it could not start, and that must yield
};
LastTest last_test;

void restore_priority(esp_job* job, const JobRecord& record) {
    if (record.priority && esp_job_priority(job) == pool_job_priority)
        esp_job_set_priority(job, *record.priority);
}

// A scheduler that has queued the job with the low priority may write that back later. Where
// priorities are worked out again and again this mends itself, and a job may truly have the lowest.
void restore_stray_priority(esp_job* job, const JobRecord& record) {
    if (!esp_priorities_are_recalculated()) restore_priority(job, record);
}

// Until the epilog has ended, Slurm counts back what it counted at the start. And at a requeue it
// rebuilds the request for GRES only of a job that is still exclusive.
bool may_restore_sharing(const esp_job* job, const JobRecord& record) {
    return !esp_job_is_completing(job) && (esp_job_is_pending(job) || record.exclusive);
}

void restore_sharing(esp_job* job, const JobRecord& record, const SiteState& site) {
    if (!may_restore_sharing(job, record)) return;
    if (record.sharing) esp_job_set_sharing(job, *record.sharing);
    if (record.core_spec) esp_job_set_core_spec(job, &*record.core_spec);
    // The first release kept such jobs shared while they waited, and no note of `sharing`.
    const bool exclusive = (record.exclusive && !record.sharing) ||
                           (record.whole_nodes && site.policy.mode == Mode::active);
    if (exclusive && !esp_job_read_traits(job).asked_exclusive) esp_job_set_exclusive(job, true);
}

void forget_sharing(JobRecord& record) {
    record.sharing.reset();
    record.core_spec.reset();
    record.exclusive = record.closed = false;
}

// After the start of an array's task this is the rest of the array, which has a copy of its fields.
// The record stays as it is: from 24.11, select_nodes() may yet put back the fields that it found.
void restore_last_changed(const esp_job* current, const SiteState& site) {
    if (last_test.changed_job == 0) return;
    auto* const job = esp_job_with_id(std::exchange(last_test.changed_job, 0));
    if (job == nullptr || !esp_job_is_pending(job)) return;
    const JobNotes notes(job, site);
    restore_priority(job, notes.record());
    if (job != current) restore_sharing(job, notes.record(), site);
}

// Before the change itself, so that no failure can leave one that is not on record.
void note_change(JobNotes& notes, const JobRecord& record) {
    last_test.changed_job = esp_job_id(notes.job());
    tidy_job_soon(last_test.changed_job);
    notes.set_record(record);
}

void lower_priority(JobNotes& notes) {
    auto* const job = notes.job();
    const auto priority = esp_job_priority(job);
    if (priority <= pool_job_priority || esp_job_priority_is_fixed(job)) return;
    auto record = notes.record();
    record.priority = priority;
    note_change(notes, record);
    esp_job_set_priority(job, pool_job_priority);
}

// This cannot wait for the start: before it, Slurm adds all the GPUs of an exclusive job's nodes to
// its request.
void set_sharing_for_run(const esp_layout& layout, JobNotes& notes) {
    auto* const job = notes.job();
    const auto traits = esp_job_read_traits(job);
    const auto sharing = sharing_for_run(
        {.exclusive = traits.exclusive, .keeps_others_out = traits.keeps_others_out},
        {.whole_nodes = layout.takes_whole_nodes, .beside_pool = layout.leaves_cores});
    const bool drops_core_spec =
        traits.specialises_cores && (layout.leaves_cores || layout.omits_specialised_threads);
    auto record = notes.record();
    const bool as_in_slurm = sharing.change == Sharing::Change::none && !sharing.closed;
    if (as_in_slurm && !drops_core_spec && !has_borrowed_fields(record)) return;

    record.sharing = record.sharing.value_or(traits.sharing);
    record.exclusive = sharing.change == Sharing::Change::to_shared && traits.asked_exclusive;
    record.closed = sharing.closed;
    if (drops_core_spec) record.core_spec = traits.core_spec;
    note_change(notes, record);
    if (drops_core_spec) esp_job_set_core_spec(job, nullptr);
    if (sharing.change != Sharing::Change::none)
        esp_job_set_exclusive(job, sharing.change == Sharing::Change::to_exclusive);
}

}  // namespace

bool must_yield(const JobNotes& notes, const SiteState& site) {
    return site.policy.mode == Mode::active &&
           site.queueing.separate_partitions.contains(notes.partition());
}

void before_test(const esp_job_test* test, JobNotes& notes, const SiteState& site) {
    auto* const job = notes.job();
    restore_last_changed(job, site);
    if (esp_test_question(test) != ESP_START_EVER || last_test.waiting_job != esp_job_id(job))
        last_test.waiting_job = 0;
    if (!esp_job_is_pending(job)) return;
    restore_stray_priority(job, notes.record());
    // Slurm has just made the job exclusive if its partition is.
    const bool by_partition = esp_partition_is_exclusive(esp_job_partition(job)) &&
                              esp_job_read_traits(job).keeps_others_out;
    restore_sharing(job, notes.record(), site);
    if (by_partition) esp_job_set_exclusive(job, true);
    if (has_borrowed_fields(notes.record())) tidy_job_soon(esp_job_id(job));
}

void after_test(const esp_job_test* test, bool fits, JobNotes& notes, const SiteState& site) {
    const auto question = esp_test_question(test);
    if (site.policy.mode != Mode::active || question == ESP_START_WHEN) return;
    const auto id = esp_job_id(notes.job());
    const auto layout = esp_test_layout(test);
    if (question == ESP_START_NOW && fits && layout.exists)
        return set_sharing_for_run(layout, notes);
    if (question == ESP_START_NOW && must_yield(notes, site)) last_test.waiting_job = id;
    // Slurm goes on to ask whether the job can ever start, and looks at its priority only then.
    if (last_test.waiting_job == id && (fits || question == ESP_START_NOW)) lower_priority(notes);
}

void keep_fields_for_run(JobNotes& notes, const SiteState& site) {
    auto* const job = notes.job();
    restore_last_changed(job, site);
    auto record = notes.record();
    restore_stray_priority(job, record);
    record.priority.reset();
    notes.set_record(record);
    if (notes.gets_whole_nodes()) esp_job_drop_default_memory(job);
}

void give_fields_back(JobNotes& notes, const SiteState& site) {
    auto* const job = notes.job();
    auto record = notes.record();
    restore_last_changed(job, site);
    restore_stray_priority(job, record);
    if (!may_restore_sharing(job, record)) return;
    restore_sharing(job, record, site);
    forget_sharing(record);
    notes.set_record(record);
}

bool has_borrowed_fields(const JobRecord& record) {
    return record.sharing || record.exclusive || record.core_spec;
}

void give_up_whole_nodes(JobNotes& notes) {
    if (!esp_job_is_completing(notes.job())) return esp_job_set_exclusive(notes.job(), false);
    auto record = notes.record();
    record.sharing = ESP_SHARING_BY_DEFAULT;
    note_change(notes, record);
}

void end_pass(const SiteState& site) {
    restore_last_changed(nullptr, site);
    last_test.waiting_job = 0;
}

void align_queue(const SiteState& site) {
    for (auto* job : all_jobs()) {
        if (!esp_job_is_pending(job)) continue;
        JobNotes notes(job, site);
        if (const auto& priority = notes.record().priority) esp_job_try_again(job, *priority);
        // Slurm may have saved its state, or been started again, while the priority was low.
        restore_priority(job, notes.record());
        give_fields_back(notes, site);
        if (has_borrowed_fields(notes.record())) tidy_job_soon(esp_job_id(job));
    }
}

}  // namespace espalier::controller
