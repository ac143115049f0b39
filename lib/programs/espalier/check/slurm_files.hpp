// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include "programs/espalier/slurm_parser.hpp"
#include "schedule/cluster.hpp"

namespace espalier::cli {

// Whether slurmctld would start with slurm.conf and the files beside it: errors are what stops it,
// and warnings what it logs.
struct SlurmVerdict {
    Findings findings = {};
    std::optional<ClusterFacts> cluster = {};  // unset if its nodes cannot be told
};

SlurmVerdict judge_slurm_files(const ConfFile& conf);

// The cluster alone, as far as it can be told in spite of mistakes.
std::optional<ClusterFacts> cluster_in_spite_of_mistakes(const ConfFile& conf);

}  // namespace espalier::cli
