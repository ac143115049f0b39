// SPDX-License-Identifier: GPL-2.0-or-later
#include "schedule/prediction/admission.hpp"

#include <fmt/format.h>

#include "base/text.hpp"
#include "mpi/stacks.hpp"
#include "schedule/admission.hpp"
#include "schedule/prediction/licences.hpp"
#include "schedule/prediction/predict.hpp"
#include "schedule/prediction/slurm_defaults.hpp"

namespace espalier {
namespace {

Result<void> check_partition_exists(const Cluster& cluster, const std::string& name) {
    if (!cluster.inventory().partitions.contains(name)) {
        return failure(
            name.empty()
                ? "the cluster has no default partition; name one with --partition"
                : fmt::format("there is no partition '{}'; sinfo lists them", printable(name)));
    }
    return {};
}

Result<void> check_takes_jobs(const Cluster& cluster, const JobSpec& job, const std::string& name) {
    using enum Partition::State;
    const auto state = cluster.partition(name).state;
    if (state == drain || state == inactive) {
        return failure(fmt::format("partition {} is {}, and takes no jobs; use another",
                                   printable(name), state == drain ? "DRAIN" : "INACTIVE"));
    }
    return check_partition_limits(job, cluster, name);
}

// Leaves the job the partitions that would take it.
Result<void> check_partitions(const Cluster& cluster, JobSpec& job) {
    Result<void> first_refusal;
    std::vector<std::string> open;
    for (const auto& name : job.partitions) {
        if (auto exists = check_partition_exists(cluster, name); !exists) return exists;
        const auto verdict = check_takes_jobs(cluster, job, name);
        if (verdict) open.push_back(name);
        if (first_refusal) first_refusal = verdict;
    }
    if (open.empty() || cluster.facts.slurm.needs_all_partitions) return first_refusal;
    job.partitions = std::move(open);
    return {};
}

Result<void> add_stack(const Cluster& cluster, PlainJob& job) {
    StackWishes wishes{.option = {}, .selector = {}, .partitions = job.spec.partitions};
    if (!job.record.mpi_stack.empty()) wishes.option = job.record.mpi_stack;
    return choose_stack(cluster.policy.mpi, wishes).map([&](const StackChoice& choice) {
        if (choice.stack == nullptr || choice.stack->constraint.empty()) return;
        auto& spec = job.spec;
        spec.constraint = join_constraints(spec.constraint, choice.stack->constraint);
        if (!spec.preferred.empty())
            spec.preferred = join_constraints(spec.preferred, choice.stack->constraint);
    });
}

}  // namespace

Result<PlainJob> predict_admission(const Cluster& cluster, const Load& load, JobSpec spec,
                                   const TypedOptions& typed) {
    PlainJob job{.spec = std::move(spec)};
    auto verdict = check_partitions(cluster, job.spec).and_then([&] {
        return check_licences(load, job.spec);
    });
    if (verdict && cluster.is_active()) {
        const auto applicant = applicant_for(cluster, job);
        verdict = admit_options(cluster, typed, applicant, job.record)
                      .and_then([&] { return add_stack(cluster, job); })
                      .and_then([&] { return check_fit(cluster, job.record, applicant); })
                      .map([](const Fit&) {});
    }
    return verdict.and_then([&] { return predict(cluster, load, job, at_best); })
        .map([&](const Prediction&) { return job; });
}

}  // namespace espalier
