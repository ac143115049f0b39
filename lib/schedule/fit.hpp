// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <functional>

#include "schedule/restriction.hpp"

// Whether a job can ever fit.

namespace espalier {

// A job that asks to be queued, or to stay queued with other options.
struct Applicant {
    std::vector<std::string> partitions;  // none if Slurm has yet to settle them
    // With the defaults of the terms' partition, or the cluster's where that is "".
    std::function<JobSpec(const Terms&)> spec;
};

struct Fit {
    // For an exclusive job: a pool that may divide its nodes.
    std::optional<std::size_t> may_share = {};
    bool inside = false;  // the job is confined to that pool
};

// Fails with the numbers, and only if the job is impossible in every partition and QOS that it
// asks for. What would be impossible without Espalier too is left to Slurm.
Result<Fit> check_fit(const Cluster& cluster, const JobRecord& record, const Applicant& job);

// What its user is told of a job that has passed that check; empty if nothing.
std::string sharing_notice(const Cluster& cluster, const JobRecord& record, const Applicant& job,
                           const Fit& fit);

// For the comment of a queued job that Slurm could place, but not on these terms.
std::string why_unfit(const Terms& terms, const JobSpec& job, const Restriction& restriction,
                      Claim claim);

}  // namespace espalier
