// SPDX-License-Identifier: GPL-2.0-or-later
#include "controller/job_fields.hpp"

#include <algorithm>

#include "compat/cluster.h"
#include "compat/daemon.h"
#include "compat/job.h"
#include "policy/text.hpp"

namespace espalier::controller {
namespace {

std::vector<std::string_view> partitions_of(const esp_job* job) {
    return split(esp_job_partition_names(job), ',');
}

bool must_look_shared(const JobNotes& notes, const SiteState& site) {
    return site.policy.mode == Mode::active &&
           std::ranges::any_of(partitions_of(notes.job()), [&](std::string_view partition) {
               const auto pool = notes.membership_in(partition);
               return pool && would_leave_cores(site.divisions_in(partition), site.policy.pools,
                                                side_of(*pool, notes.record(), {}, true));
           });
}

void show_exclusiveness(esp_job* job, JobRecord& record, Occasion occasion = Occasion::change) {
    if (record.core_spec) esp_job_set_core_spec(job, &*record.core_spec);
    esp_job_set_exclusive(job, true);
    // After a test, Slurm may put back what it had before.
    if (occasion != Occasion::change) return;
    record.exclusive = false;
    record.core_spec.reset();
}

void align_exclusiveness(const JobNotes& notes, const SiteState& site, Occasion occasion,
                         JobRecord& record) {
    auto* const job = notes.job();
    const auto traits = esp_job_read_traits(job);
    const bool hidden = record.exclusive || (record.whole_nodes && !traits.exclusive);
    if (!hidden && !traits.asked_exclusive) return;
    if (must_look_shared(notes, site)) {
        // Slurm plans a shared job as exclusive on nodes that would have to reboot for it.
        if (!traits.asked_exclusive || occasion == Occasion::planning) return;
        record.exclusive = !record.whole_nodes;
        if (traits.specialises_cores) record.core_spec = traits.core_spec;
        esp_job_set_core_spec(job, nullptr);
        esp_job_set_exclusive(job, false);
    } else if (hidden) {
        show_exclusiveness(job, record, occasion);
    }
}

void restore_priority(esp_job* job, JobRecord& record) {
    if (record.priority && esp_job_priority(job) == pool_job_priority) {
        esp_job_set_priority(job, *record.priority, false);
    }
    record.priority.reset();
}

void align_priority(const JobNotes& notes, const SiteState& site, JobRecord& record) {
    auto* const job = notes.job();
    const auto priority = esp_job_priority(job);
    if (priority == 0) return;
    if (!must_yield(notes, site)) return restore_priority(job, record);
    // The schedulers write back the priority with which they queued the job. So one in several
    // partitions has its own again when it is tried in the next.
    const bool by_operator = esp_job_priority_is_fixed(job) && priority != record.priority;
    if (priority == pool_job_priority || by_operator) return;
    const bool only_here = !has_several_partitions(job);
    // Behind others' pending jobs, srun's would wait for the pass that comes once a minute.
    if (only_here && !record.priority) esp_wake_scheduler();
    record.priority = priority;
    esp_job_set_priority(job, pool_job_priority, only_here);
}

}  // namespace

bool must_yield(const JobNotes& notes, const SiteState& site) {
    return site.policy.mode == Mode::active &&
           site.queueing.separate_partitions.contains(notes.partition());
}

bool has_several_partitions(const esp_job* job) {
    return partitions_of(job).size() > 1;
}

void align_fields(JobNotes& notes, const SiteState& site, Occasion occasion) {
    if (!esp_job_is_pending(notes.job())) return;
    auto record = notes.record();
    align_exclusiveness(notes, site, occasion, record);
    align_priority(notes, site, record);
    notes.set_record(record);
}

void align_queue(const SiteState& site) {
    for (auto* job : all_jobs()) {
        if (!esp_job_is_pending(job)) continue;
        JobNotes notes(job, site);
        if (const auto& priority = notes.record().priority) esp_job_try_again(job, *priority);
        auto record = notes.record();
        align_exclusiveness(notes, site, Occasion::change, record);
        if (!has_several_partitions(job)) {
            align_priority(notes, site, record);
        } else if (esp_job_priority(job) > 0) {
            restore_priority(job, record);
        }
        notes.set_record(record);
    }
}

void settle_fields(JobNotes& notes) {
    auto* const job = notes.job();
    auto record = notes.record();
    restore_priority(job, record);
    notes.set_record(record);

    const bool whole = notes.gets_whole_nodes();
    if (whole) esp_job_drop_default_memory(job);
    if (whole || record.exclusive) esp_job_close_nodes(job);
}

void forget_exclusiveness(JobNotes& notes) {
    auto record = notes.record();
    if (!record.exclusive || !esp_job_is_pending(notes.job())) return;
    // Slurm then changes an exclusive job, as it would without Espalier.
    show_exclusiveness(notes.job(), record);
    notes.set_record(record);
}

}  // namespace espalier::controller
