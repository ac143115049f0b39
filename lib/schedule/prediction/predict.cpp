// SPDX-License-Identifier: GPL-2.0-or-later
#include "schedule/prediction/predict.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "base/text.hpp"
#include "schedule/prediction/load_trials.hpp"
#include "schedule/prediction/slurm_defaults.hpp"
#include "schedule/span_wait.hpp"

namespace espalier {
namespace {

// Outside mode active, a job's options change nothing.
JobRecord record_in_force(const Cluster& cluster, const PlainJob& job) {
    return cluster.is_active() ? job.record : JobRecord{};
}

Result<LoadTrials> trials_for(const Terms& terms, const Load& load, const JobSpec& asked,
                              Outlook outlook) {
    const auto& cluster = terms.cluster();
    const auto job = in_partition(asked, cluster, terms.partition(), terms.has_span());
    auto pool = terms.membership(job, split(job.qos, ',').front());
    if (!cluster.is_active()) pool = Membership{};
    if (!pool) return failure("--core-pool: " + pool.error());
    return check_partition_limits(asked, cluster, terms.partition())
        .and_then([&] { return check_allowed_nodes(cluster, terms.record()); })
        .map([&](const AllowedNodes& allowed) {
            return LoadTrials(terms, load, job, *pool, allowed, outlook);
        });
}

Result<void> check_open(const Terms& terms, const Load& load, const JobSpec& job) {
    using enum Partition::State;
    if (const auto state = terms.cluster().partition(terms.partition()).state;
        state == down || state == inactive) {
        return failure(fmt::format("partition {} is {}", printable(terms.partition()),
                                   state == down ? "DOWN" : "INACTIVE"));
    }
    const auto* own = own_reservation(load, job);
    if (own == nullptr || own->outlasts || (own->start <= load.now && load.now < own->end))
        return {};
    return failure(fmt::format("reservation {} has {}", printable(own->name),
                               own->start > load.now ? "not begun" : "ended"));
}

Result<Prediction> predict_in(const Terms& terms, const Load& load, const JobSpec& job,
                              Outlook outlook) {
    auto trials = trials_for(terms, load, job, outlook);
    if (!trials) return tl::unexpected(trials.error());
    if (const auto open = check_open(terms, load, job); !open && outlook.heeds_jobs)
        return tl::unexpected(open.error());
    BestTrial best(*trials, trials->ways());
    const auto span = terms.cluster().is_active() ? terms.span() : Span{};
    const auto verdict = decide_span({.question = Question::start_now,
                                      .span = span,
                                      .wait_began = terms.record().span_wait_began},
                                     best);
    // On an idle cluster nothing is gained by waiting, and a span with a wait will lapse.
    if (!verdict.fits && !outlook.heeds_jobs && span.wait)
        best.run({.question = Question::start_now});
    return trials->result();
}

// Slurm tries a job on its preferred nodes, and then on any.
std::vector<JobSpec> by_preference(const JobSpec& job) {
    if (job.preferred.empty()) return {job};
    auto preferring = job;
    preferring.constraint = job.preferred;
    return {preferring, job};
}

}  // namespace

Result<Prediction> predict(const Cluster& cluster, const Load& load, const PlainJob& job,
                           Outlook outlook) {
    const auto record = record_in_force(cluster, job);
    const auto partitions = partitions_by_tier(cluster, job.spec);
    Result<Prediction> first_failure = failure("the job has no partition");
    for (const auto& partition : partitions) {
        const Terms terms(cluster, record, partition);
        for (const auto& spec : by_preference(job.spec)) {
            auto prediction = predict_in(terms, load, spec, outlook);
            if (prediction && prediction->doubt.empty())
                prediction->doubt = doubt_about_partitions(spec, cluster);
            if (prediction) return prediction;
            if (&partition == &partitions.front()) first_failure = std::move(prediction);
        }
    }
    return first_failure;
}

std::vector<NodeId> suitable_nodes(const Cluster& cluster, const Load& load, const PlainJob& job) {
    const auto record = record_in_force(cluster, job);
    std::set<NodeId> nodes;
    for (const auto& partition : job.spec.partitions) {
        const Terms terms(cluster, record, partition);
        const auto trials = trials_for(terms, load, job.spec, at_best);
        if (!trials) continue;
        for (const auto& node : trials->candidates()) nodes.insert(node.node);
    }
    const auto& named = job.spec.required;
    if (job.spec.max_nodes > 0 && named.size() >= job.spec.max_nodes)
        std::erase_if(nodes, [&](NodeId node) { return !std::ranges::binary_search(named, node); });
    return {nodes.begin(), nodes.end()};
}

}  // namespace espalier
