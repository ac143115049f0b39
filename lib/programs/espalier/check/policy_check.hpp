// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include "policy/policy.hpp"
#include "programs/espalier/slurm_conf.hpp"

namespace espalier::cli {

struct PolicyCheck {
    std::optional<Policy> policy;  // unset after an error
    Findings findings;
};

// By itself if `conf` is null. Only a file that was `named` on the command line must exist.
PolicyCheck check_policy(const std::string& path, bool named, const SlurmConf* conf,
                         const MemorySite& memory);

// The queued jobs that the policy would leave no room. This asks the controller.
Findings check_queue(const std::string& path, const Policy& policy);

}  // namespace espalier::cli
