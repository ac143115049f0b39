// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include "schedule/prediction/load.hpp"

// How scattered a partition's free room and its running jobs are.

namespace espalier {

struct Room {
    std::uint64_t nodes = 0;  // of which the job could have all that its side of the pools has
    std::uint64_t cpus = 0;   // on nodes that are partly in use too

    bool operator==(const Room&) const = default;
};

// For a short job that asks for nothing but CPUs, and is in a pool only if its partition is.
struct PartitionRoom {
    Room free = {};
    // From level 1 up: the most under one switch of that level or a lower one. The two figures may
    // be those of different switches.
    std::vector<Room> largest = {};
};

PartitionRoom room_in(const Cluster& cluster, const Load& load, std::string_view partition);

struct LevelUse {
    std::uint64_t jobs = 0;
    std::uint64_t nodes = 0;

    bool operator==(const LevelUse&) const = default;
};

// Of the running jobs that have two or more nodes under one switch.
struct JobLevels {
    std::vector<LevelUse> by_level = {};  // from level 1 up
    // A lower switch has as many of the partition's nodes.
    std::uint64_t above_best = 0;
};

JobLevels job_levels_in(const Cluster& cluster, const Load& load, std::string_view partition);

}  // namespace espalier
