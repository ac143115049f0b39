// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <filesystem>

#include "base/error.hpp"
#include "schedule/cluster.hpp"

namespace espalier::cli {

// The cluster that slurmctld would make of its files, before any job or node has reported.
struct OfflineCluster {
    ClusterFacts facts = {};                  // it owns all that it points to
    std::string default_partition = {};       // empty if there is none
    std::vector<NodeId> out_of_service = {};  // by State= or DownNodes=; in order
};

// Reads slurm.conf and the files beside it. Needs no controller.
Result<OfflineCluster> read_cluster_files(const std::filesystem::path& slurm_conf);

}  // namespace espalier::cli
