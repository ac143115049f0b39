// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include "schedule/restriction.hpp"

// Whether a restriction leaves a job room on an idle cluster, and the words if it does not.

namespace espalier {

std::vector<Candidate> idle_candidates(std::span<const NodeSpec> nodes, const NodeNeeds& needs);

// Whatever their switches.
bool could_hold(std::span<const NodeSpec> nodes, const NodeNeeds& needs, const Request& request);
bool could_hold(std::span<const NodeSpec> nodes, const NodeNeeds& needs, const Request& request,
                const Restriction& restriction);

// Fails if the nodes could hold the job, but not under the restriction.
Result<void> check_pool_fit(std::span<const NodeSpec> nodes, const NodeNeeds& needs,
                            const Request& request, const Restriction& restriction);

}  // namespace espalier
