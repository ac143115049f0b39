// SPDX-License-Identifier: GPL-2.0-or-later
#include "schedule/prediction/plain_job.hpp"

#include <algorithm>

#include "job/comment.hpp"
#include "schedule/prediction/slurm_defaults.hpp"

namespace espalier {

PlainJob job_with_comment(JobSpec spec, std::string_view system_comment, const Cluster& cluster) {
    PlainJob job{.spec = std::move(spec)};
    const auto comment = read_comment(system_comment);
    // One at a time: the policy may no longer have the name of a level.
    for (const auto& option : comment.options)
        std::ignore = read_options({option}, cluster.policy.levels, job.record);
    // Espalier's comment has any span that is in force, even the default.
    const bool is_foreign = comment.state.empty() && !system_comment.empty();
    if ((!job.record.span && !is_foreign) || comment.state == lapsed_state)
        job.record.span = Span{};
    if (is_foreign && job.spec.other_demand.empty() && cluster.is_active())
        job.spec.other_demand = "the job's Espalier options, since its SystemComment is another's";
    // To Slurm, a job for whole nodes is an exclusive one.
    job.spec.exclusive = comment.exclusive || (job.spec.exclusive && !job.record.whole_nodes);
    return job;
}

PlainJob without_span(PlainJob job) {
    job.record.span = Span{};
    return job;
}

Applicant applicant_for(const Cluster& cluster, const PlainJob& job) {
    return {.partitions = job.spec.partitions, .spec = [&](const Terms& terms) {
                return in_partition(job.spec, cluster, terms.partition(), terms.has_span());
            }};
}

std::vector<std::string> partitions_by_tier(const Cluster& cluster, const JobSpec& job) {
    auto partitions = job.partitions;
    std::ranges::stable_sort(partitions, std::greater{}, [&](const auto& name) {
        return cluster.partition(name).priority_tier;
    });
    return partitions;
}

}  // namespace espalier
