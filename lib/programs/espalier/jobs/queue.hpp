// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include "policy/policy.hpp"

namespace espalier::cli {

struct UnfitJob {
    std::string id;
    std::string name;
    std::string cause;
};

// The pending jobs that the running cluster would refuse under this policy, were they submitted
// now.
Result<std::vector<UnfitJob>> queued_jobs_unfit_under(const Policy& policy);

}  // namespace espalier::cli
