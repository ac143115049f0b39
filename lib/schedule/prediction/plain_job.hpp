// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include "job/record.hpp"
#include "schedule/fit.hpp"

namespace espalier {

// All that is known of a job outside the controller.
struct PlainJob {
    JobSpec spec = {};  // after with_implied_figures(), and with at least one partition
    JobRecord record = {};

    bool operator==(const PlainJob&) const = default;
};

// A job of the running cluster. Slurm shows no client its record, so the options are those of its
// SystemComment. `spec` is as Slurm shows it.
PlainJob job_with_comment(JobSpec spec, std::string_view system_comment, const Cluster& cluster);

// Not even the site's default.
PlainJob without_span(PlainJob job);

// It points into the cluster and the job.
Applicant applicant_for(const Cluster& cluster, const PlainJob& job);

// In the order in which Slurm tries them.
std::vector<std::string> partitions_by_tier(const Cluster& cluster, const JobSpec& job);

}  // namespace espalier
