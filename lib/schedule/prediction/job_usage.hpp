// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include "schedule/cluster.hpp"
#include "schedule/job_spec.hpp"
#include "schedule/prediction/usage_limits.hpp"

namespace espalier {

// What would count against the limits of a job's QOS and associations if it started on these nodes.
// The job has been through in_partition().
Usage usage_on(std::span<const Candidate> nodes, const Cluster& cluster, std::string_view partition,
               const JobSpec& job, bool exclusive);

}  // namespace espalier
