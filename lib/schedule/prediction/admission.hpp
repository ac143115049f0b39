// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include "job/options.hpp"
#include "schedule/prediction/load.hpp"
#include "schedule/prediction/plain_job.hpp"

namespace espalier {

// The job as it would be queued: with the options in its record, the constraint of its MPI stack,
// and only the partitions that take it. Fails if Slurm or Espalier would refuse it, or keep it
// waiting for good.
Result<PlainJob> predict_admission(const Cluster& cluster, const Load& load, JobSpec spec,
                                   const TypedOptions& typed);

}  // namespace espalier
