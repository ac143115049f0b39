// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <set>

#include "controller/groundwork.hpp"
#include "controller/occupancy.hpp"
#include "schedule/restriction.hpp"
#include "schedule/wanted_shares.hpp"
#include "slurm/handles.h"

// What Espalier remembers from one call to the next. All of it can be worked out again from Slurm's
// records. Whoever calls these holds the job write lock, or the one on the configuration.

namespace espalier::controller {

const Occupancy& occupancy(const Cluster& cluster);

const WantedShares& wanted_shares(const Cluster& cluster);
// Slurm tests every job as it is submitted, and as soon as it may start.
void cache_test_of_member(std::uint32_t job) noexcept;

// Running jobs whose nodes Espalier keeps closed to their own side.
struct ClosedJobs {
    std::set<std::uint32_t> all;
    std::set<std::uint32_t> with_idle_cores;  // on their own side, as by --core-spec
};
const ClosedJobs& closed_jobs(const Cluster& cluster);

Groundwork& groundwork_for(const esp_job_test* test);
void drop_groundwork() noexcept;

void cache_start(esp_job* handle, const Cluster& cluster);
void cache_end(const esp_job* handle);

AllowedNodes allowed_nodes(const Terms& terms);

// After a change of the policy, of the cluster, or of what running jobs hold.
void clear_caches() noexcept;

}  // namespace espalier::controller
