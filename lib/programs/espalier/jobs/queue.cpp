// SPDX-License-Identifier: GPL-2.0-or-later
#include "programs/espalier/jobs/queue.hpp"

#include <deque>

#include "programs/espalier/jobs/job.hpp"
#include "programs/espalier/scene.hpp"

namespace espalier::cli {

Result<std::vector<UnfitJob>> queued_jobs_unfit_under(const Policy& policy) {
    const auto scene = live_scene("", &policy);
    const auto jobs = scene.and_then([](const Scene&) { return load_jobs(); });
    if (!jobs) return tl::unexpected(jobs.error());
    const auto& cluster = *scene->cluster;
    // A queue has thousands of jobs, but few that differ.
    constexpr std::size_t most_kept = 256;
    std::deque<std::pair<PlainJob, Result<Fit>>> verdicts;
    std::vector<UnfitJob> unfit;
    for (const auto& job : std::span((*jobs)->job_array, (*jobs)->record_count)) {
        if (!is_pending(job)) continue;
        auto plain = plain_job_of(job, cluster);
        if (may_have_no_node_count(job)) plain.spec.max_nodes = 0;
        auto known =
            std::ranges::find_if(verdicts, [&](const auto& each) { return each.first == plain; });
        if (known == verdicts.end()) {
            if (verdicts.size() == most_kept) verdicts.pop_back();
            verdicts.emplace_front(plain,
                                   check_fit(cluster, plain.record, applicant_for(cluster, plain)));
            known = verdicts.begin();
        }
        if (!known->second) {
            unfit.push_back({.id = id_of(job),
                             .name = text_of(job.name),
                             .cause = known->second.error().message});
        }
    }
    return unfit;
}

}  // namespace espalier::cli
