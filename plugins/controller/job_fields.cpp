// SPDX-License-Identifier: GPL-2.0-or-later
#include "controller/job_fields.hpp"

#include <utility>

#include "controller/housekeeping.hpp"
#include "schedule/sharing.hpp"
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

void restore_priority(esp_job* handle, const JobRecord& record) {
    if (record.priority && esp_job_priority(handle) == pool_job_priority)
        esp_job_set_priority(handle, *record.priority);
}

// _schedule() and _attempt_backfill() copy each job's priority into their queues, and write it back
// to the job when its turn comes. So the low one may return after we have restored the job's own.
// Under priority/multifactor that mends itself at the next calculation, and 1 may be the job's true
// priority, so it is left alone there.
void restore_stray_priority(esp_job* handle, const JobRecord& record) {
    if (!esp_priorities_are_recalculated()) restore_priority(handle, record);
}

// Not while the job is completing: make_node_comp() and make_node_idle() lower each node's counts
// of unshared jobs by the fields that raised them. A job that has ended for good keeps its fields,
// unless we had hidden its --exclusive: should it be requeued after all, batch_requeue_fini()
// takes the GPUs of
// its last nodes out of its request only if it is exclusive.
bool may_restore_sharing(const esp_job* handle, const JobRecord& record) {
    return !esp_job_is_completing(handle) && (esp_job_is_pending(handle) || record.exclusive);
}

void restore_sharing(esp_job* handle, const JobRecord& record, const Cluster& cluster) {
    if (!may_restore_sharing(handle, record)) return;
    if (record.sharing) esp_job_set_sharing(handle, *record.sharing);
    if (record.core_spec) esp_job_set_core_spec(handle, &*record.core_spec);
    // The first release kept such jobs shared while they waited, and did not record `sharing`.
    const bool exclusive =
        (record.exclusive && !record.sharing) || (record.whole_nodes && cluster.is_active());
    if (exclusive && !esp_job_read_traits(handle).asked_exclusive)
        esp_job_set_exclusive(handle, true);
}

void forget_sharing(JobRecord& record) {
    record.sharing.reset();
    record.core_spec.reset();
    record.exclusive = record.closed = false;
}

// When a task of an array starts, job_array_split() gives the task a new id, so the old id leads to
// the rest of the array, which has a copy of our changes. The job's record stays as it is: from
// 24.11, select_nodes() ends by writing back the fields that it found at its start, ours perhaps.
void restore_last_changed(const esp_job* current, const Cluster& cluster) {
    if (last_test.changed_job == 0) return;
    auto* const handle = esp_job_with_id(std::exchange(last_test.changed_job, 0));
    if (handle == nullptr || !esp_job_is_pending(handle)) return;
    const SlurmJob job(handle, cluster);
    restore_priority(handle, job.record());
    if (handle != current) restore_sharing(handle, job.record(), cluster);
}

// Before the change itself, so that no failure can leave one that is not on record.
void record_change(SlurmJob& job, const JobRecord& record) {
    last_test.changed_job = job.id();
    tidy_job_soon(last_test.changed_job);
    job.set_record(record);
}

void lower_priority(SlurmJob& job) {
    auto* const handle = job.handle();
    const auto priority = esp_job_priority(handle);
    if (priority <= pool_job_priority || esp_job_priority_is_fixed(handle)) return;
    auto record = job.record();
    record.priority = priority;
    record_change(job, record);
    esp_job_set_priority(handle, pool_job_priority);
}

// This cannot wait for the start: select_nodes() first calls _handle_exclusive_gres(), which adds
// all the GPUs of its nodes to the request of a job that is exclusive at that moment.
void set_sharing_for_run(const esp_allocation& allocation, SlurmJob& job) {
    auto* const handle = job.handle();
    const auto traits = esp_job_read_traits(handle);
    const auto sharing = sharing_for_run(
        {.exclusive = traits.exclusive, .keeps_others_out = traits.keeps_others_out},
        {.whole_nodes = allocation.takes_whole_nodes, .beside_pool = allocation.leaves_cores});
    const bool drops_core_spec = traits.specialises_cores &&
                                 (allocation.leaves_cores || allocation.omits_specialised_threads);
    auto record = job.record();
    const bool as_in_slurm = sharing.change == Sharing::Change::none && !sharing.closed;
    if (as_in_slurm && !drops_core_spec && !has_borrowed_fields(record)) return;

    record.sharing = record.sharing.value_or(traits.sharing);
    record.exclusive = sharing.change == Sharing::Change::to_shared && traits.asked_exclusive;
    record.closed = sharing.closed;
    if (drops_core_spec) record.core_spec = traits.core_spec;
    record_change(job, record);
    if (drops_core_spec) esp_job_set_core_spec(handle, nullptr);
    if (sharing.change != Sharing::Change::none)
        esp_job_set_exclusive(handle, sharing.change == Sharing::Change::to_exclusive);
}

}  // namespace

void before_test(const esp_job_test* test, SlurmJob& job) {
    auto* const handle = job.handle();
    restore_last_changed(handle, job.cluster());
    if (esp_test_question(test) != ESP_START_EVER || last_test.waiting_job != esp_job_id(handle))
        last_test.waiting_job = 0;
    if (!esp_job_is_pending(handle)) return;
    restore_stray_priority(handle, job.record());
    // _resolve_shared_status() has just made the job exclusive if its partition is, and restoring
    // the job's own fields must not undo that.
    const bool by_partition = esp_partition_is_exclusive(esp_job_partition(handle)) &&
                              esp_job_read_traits(handle).keeps_others_out;
    restore_sharing(handle, job.record(), job.cluster());
    if (by_partition) esp_job_set_exclusive(handle, true);
    if (has_borrowed_fields(job.record())) tidy_job_soon(esp_job_id(handle));
}

void after_test(const esp_job_test* test, bool fits, SlurmJob& job) {
    const auto question = esp_test_question(test);
    if (!job.cluster().is_active() || question == ESP_START_WHEN) return;
    const auto id = job.id();
    const auto allocation = esp_test_allocation(test);
    if (question == ESP_START_NOW && fits && allocation.exists)
        return set_sharing_for_run(allocation, job);
    if (question == ESP_START_NOW && job.terms().must_yield()) last_test.waiting_job = id;
    // After a failed start, _pick_best_nodes() asks whether the job can ever start. That test gives
    // the priority back, so it is lowered again, in time for _schedule() to read it.
    if (last_test.waiting_job == id && (fits || question == ESP_START_NOW)) lower_priority(job);
}

void keep_fields_for_run(SlurmJob& job) {
    auto* const handle = job.handle();
    restore_last_changed(handle, job.cluster());
    auto record = job.record();
    restore_stray_priority(handle, record);
    record.priority.reset();
    job.set_record(record);
    if (job.has_whole_nodes()) esp_job_drop_default_memory(handle);
}

void give_fields_back(SlurmJob& job) {
    auto* const handle = job.handle();
    auto record = job.record();
    restore_last_changed(handle, job.cluster());
    restore_stray_priority(handle, record);
    if (!may_restore_sharing(handle, record)) return;
    restore_sharing(handle, record, job.cluster());
    forget_sharing(record);
    job.set_record(record);
}

bool has_borrowed_fields(const JobRecord& record) {
    return record.sharing || record.exclusive || record.core_spec;
}

void give_up_whole_nodes(SlurmJob& job) {
    if (!esp_job_is_completing(job.handle())) return esp_job_set_exclusive(job.handle(), false);
    auto record = job.record();
    record.sharing = ESP_SHARING_BY_DEFAULT;
    record_change(job, record);
}

void end_pass(const Cluster& cluster) {
    restore_last_changed(nullptr, cluster);
    last_test.waiting_job = 0;
}

void align_queue(const Cluster& cluster) {
    for (auto* handle : all_jobs()) {
        if (!esp_job_is_pending(handle)) continue;
        SlurmJob job(handle, cluster);
        if (const auto& priority = job.record().priority) esp_job_try_again(handle, *priority);
        // Slurm may have saved its state, or been started again, while the priority was low.
        restore_priority(handle, job.record());
        give_fields_back(job);
        if (has_borrowed_fields(job.record())) tidy_job_soon(esp_job_id(handle));
    }
}

}  // namespace espalier::controller
