// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

// What keeps a job from starting now, in words.

#include "programs/espalier/jobs/limits.hpp"
#include "programs/espalier/report.hpp"
#include "programs/espalier/scene.hpp"
#include "schedule/prediction/predict.hpp"

namespace espalier::cli {

struct Obstacle {
    enum class Kind {
        array,
        begin,
        dependency,
        hold,
        jobs,
        licence,
        limit,
        nodes,
        partition,
        policy,
        priority,
        reservation,
        size
    };

    Kind kind;
    std::string text;
    std::string remedy = {};
    bool is_certain = true;  // otherwise it depends on what only Slurm knows
};

List obstacles_as_list(std::span<const Obstacle> obstacles);

// A partition's limits or state, if they rule out each of the job's.
std::vector<Obstacle> partition_obstacles(const Scene& scene, const JobSpec& job);

// Takes away those that rule the job out, unless all do.
void keep_to_open_partitions(const Scene& scene, JobSpec& job);

// For a job that has no room now: the reservations, nodes out of service and jobs that take it.
std::vector<Obstacle> room_obstacles(const Scene& scene, const PlainJob& job);

// Why Slurm may find room for a job all the same; empty if it will not, short of preempting or
// sharing cores.
std::string doubt_of_no_room(const Scene& scene, const JobSpec& job);

std::vector<Obstacle> licence_obstacles(const Scene& scene, const JobSpec& job);

// The limits of its QOS and associations, for a job that would get this much.
std::vector<Obstacle> limit_obstacles(const JobLimits& limits, const Usage& usage);

}  // namespace espalier::cli
