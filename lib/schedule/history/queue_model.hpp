// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include "schedule/history/replay.hpp"

namespace espalier {

// How far the model's backfill goes. Like Slurm's, it does less in a cycle on a large cluster.
struct BackfillEffort {
    std::size_t jobs_tested = 500;  // of each partition, as bf_max_job_test
    std::size_t jobs_planned = 0;   // for so many that cannot start, it books nodes

    static BackfillEffort for_cluster(std::size_t nodes);
};

// The jobs queue as they did, by their partitions' tiers and then in order of arrival, and all have
// this span. One that it would turn away is an exception, and waits for its best level instead.
Run replay_through_queue(const Workload& workload, const Span& span, const Progress& progress);

}  // namespace espalier
