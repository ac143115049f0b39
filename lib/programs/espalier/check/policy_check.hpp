// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include "conf/conf_file.hpp"
#include "policy/policy.hpp"
#include "schedule/cluster.hpp"

namespace espalier::cli {

struct PolicyCheck {
    std::optional<Policy> policy;  // unset after an error
    Findings findings;
};

// Against as much as is given. Only a file that was `named` on the command line must exist.
PolicyCheck check_policy(const std::string& path, bool named, const ConfFile* conf,
                         const std::optional<ClusterFacts>& cluster);

// The queued jobs that the policy would leave no room. This asks the controller.
Findings check_queue(const std::string& path, const Policy& policy);

}  // namespace espalier::cli
