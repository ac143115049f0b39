// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

// The controller's reasoning about a job, repeated with the same libraries.

#include "programs/espalier/jobs/shape.hpp"
#include "programs/espalier/report.hpp"
#include "programs/espalier/scene.hpp"
#include "schedule/room.hpp"

namespace espalier::cli {

// Fills in what the members of each pool hold on each node. This asks the controller.
Result<void> count_members(Scene& scene);

// Fails with the numbers if pools or --among leave the job room in none of its partitions.
Result<void> check_pools(const Scene& scene, const JobShape& job);

enum class When { now, if_idle };

// Where the solver puts the job, in the first of its partitions that has room. Fails with what is
// lacking. Reservations, limits and other pending jobs are not considered.
Result<std::vector<NodeId>> plan_job(const Scene& scene, const JobShape& job, When when);

// "level 1 (leaf A), 1 leaf, 4 nodes", or just the count where no switch joins them.
std::string describe_place(const Scene& scene, std::span<const NodeId> nodes);
Record place_as_record(const Scene& scene, std::span<const NodeId> nodes);

}  // namespace espalier::cli
