// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

// What keeps a pending job from its turn, whatever room there is. `name` is its id as the user
// typed it, and `others` are all the jobs that the caller may see.

#include "programs/espalier/jobs/job.hpp"
#include "programs/espalier/jobs/obstacles.hpp"

namespace espalier::cli {

// A hold, a begin time, or its array's limit.
std::vector<Obstacle> hold_obstacles(const Job& job, const std::string& name, std::time_t now);

std::vector<Obstacle> dependency_obstacles(const Job& job, const std::string& name,
                                           std::span<const Job> others);

// The first of those that compete for its nodes and come before it.
std::vector<Obstacle> jobs_ahead(const Scene& scene, const Job& job, std::span<const Job> others);

}  // namespace espalier::cli
