// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include "schedule/history/workload.hpp"

namespace espalier {

// How some jobs lay in the tree. Jobs on one node do not count.
struct Locality {
    struct Amount {
        std::size_t jobs = 0;
        double node_hours = 0;
    };

    Amount all;
    Amount at_best_level;
    Amount needless_top_crossings;

    void add(const PastJob& job, Position position, unsigned best_level);
};

// The recorded placements, from several sides.
struct Survey {
    struct Level {
        Locality::Amount got;
        Locality::Amount best;
    };

    Locality total;
    std::vector<Level> by_level;                   // from the leaves up
    std::map<std::string, Locality> by_partition;  // as the history names them
    std::map<std::uint32_t, Locality> by_size;     // up to each power of two
    std::time_t first_period = 0;                  // a midnight, or the start of an hour
    std::time_t period = 0;                        // an hour, a day, or some weeks
    std::vector<Locality> by_period;               // by the jobs' starts
    std::vector<std::size_t> worst;                // by node-hours, times the levels above the best
};

// The workload has jobs, and their nodes.
Survey survey_of(const Workload& workload);

}  // namespace espalier
