// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include "schedule/history/locality.hpp"

// What would have become of a workload's jobs. Each runs as long as it did, wherever it lies.

namespace espalier {

struct Waits {
    double mean = 0;  // in seconds, as is the next
    std::time_t percentile_95 = 0;

    static Waits of(std::vector<std::time_t> waits);
};

struct Run {
    Locality locality;
    Waits waits;                 // of all jobs, those on one node too
    double utilization = 0;      // of all CPUs, from the first job's arrival to the last one's end
    std::size_t exceptions = 0;  // jobs that could not be treated as the run says
};

// Sums a run up, as its jobs start.
class RunTally {
public:
    RunTally(const Workload& workload, Progress progress)
        : workload_(workload), progress_(std::move(progress)) {}

    void add(std::size_t job, std::time_t start, Position position);
    Run result(std::size_t exceptions) &&;

private:
    const Workload& workload_;
    Progress progress_;
    Locality locality_;
    std::vector<std::time_t> waits_;
    double cpu_seconds_ = 0;
    std::time_t first_arrival_ = std::numeric_limits<std::time_t>::max();
    std::time_t last_end_ = 0;
};

// The workload has its jobs' nodes.
Run replay_as_recorded(const Workload& workload);

// Each job is placed anew at its recorded start. One that finds no room then is an exception: it
// keeps its recorded nodes, or if it has none, it and those after it wait for room.
Run replay_at_same_times(const Workload& workload, const Progress& progress);

}  // namespace espalier
