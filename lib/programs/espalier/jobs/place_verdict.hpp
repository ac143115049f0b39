// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

// Where a job that has not been submitted would go.

#include "programs/espalier/jobs/obstacles.hpp"
#include "programs/espalier/jobs/sbatch_options.hpp"

namespace espalier::cli {

struct PlaceVerdict {
    std::string partition;
    std::vector<NodeId> nodes;
    bool starts_now = true;
    std::optional<std::time_t> start = {};  // by the controller's estimate
    std::vector<Obstacle> obstacles = {};
    std::string doubt = {};
    Slices slices = {};
};

// The job's spec has its nodes' numbers and its implied figures. Both fail with a refusal.
Result<PlaceVerdict> place_offline(const Scene& scene, TypedJob job);
Result<PlaceVerdict> place_live(Scene& scene, const TypedJob& job);

}  // namespace espalier::cli
