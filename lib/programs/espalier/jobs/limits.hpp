// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include "programs/espalier/cluster.hpp"
#include "schedule/job_spec.hpp"
#include "schedule/prediction/usage_limits.hpp"

namespace espalier::cli {

// What the controller holds a job to in one partition, by its QOS and associations.
struct JobLimits {
    std::vector<UsageLimit> in_force = {};
    QosTerms terms = {};
    std::string account = {};  // the job's own or its user's default, as is the QOS
    std::string qos = {};
    bool is_complete = true;  // false if some are hidden from the caller
};

// Asks the controller, where it has accounting.
JobLimits load_limits(const ClusterReport& report, const JobSpec& job,
                      const std::string& partition);

}  // namespace espalier::cli
