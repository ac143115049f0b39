// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include "schedule/prediction/load.hpp"
#include "schedule/prediction/plain_job.hpp"

namespace espalier {

// The running jobs for whose end a job has to wait.
struct Blockers {
    std::vector<const RunningJob*> jobs;  // of the load; the first to end first
    std::vector<NodeId> nodes;            // on which the job then has room
};

// By their time limits, and with no time limit last.
void sort_by_end(std::vector<const RunningJob*>& jobs);

// Those that make room soonest, by their time limits. Unset if the job has room already, or if it
// has none even without all the jobs that the load knows.
std::optional<Blockers> find_blockers(const Cluster& cluster, const Load& load,
                                      const PlainJob& job);

}  // namespace espalier
