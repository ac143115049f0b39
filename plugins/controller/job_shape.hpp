// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <span>

#include "slurm/controller/submission.h"
#include "topology/idle_cluster.hpp"

// The least that a job needs, from what it asks for.

namespace espalier::controller {

Request request_of(const esp_submitted_job& job);
NodeNeeds needs_of(const esp_submitted_job& job);

// The first `limit` of the partition's nodes that the job does not rule out itself.
std::vector<NodeSpec> nodes_for(const esp_submitted_job& job, std::span<const NodeId> partition,
                                std::size_t limit);

}  // namespace espalier::controller
