// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include "programs/espalier/controller.hpp"
#include "reserve/particulars.hpp"
#include "topology/fabric.hpp"

namespace espalier::cli {

struct NodeLoad {
    bool in_service = false;  // up, and not drained or failing
    std::uint32_t cpus = 0;   // less the specialised ones
    std::uint32_t used_cpus = 0;
    std::uint64_t used_memory_mb = 0;
    std::uint32_t used_gpus = 0;
    std::vector<std::uint32_t> member_cpus = {};  // by share of its pools; see count_members()
};

// The running cluster, as far as the caller may see it. A NodeId is a position in
// `nodes->node_array`; a node that is hidden or deleted has an empty name in the inventory.
struct ClusterReport {
    Inventory inventory;
    Particulars particulars;
    std::vector<NodeLoad> load;        // by NodeId
    std::vector<SwitchSpec> switches;  // none without topology/tree

    // Slurm's own answers, for all else.
    std::shared_ptr<const slurm_conf_t> settings;
    std::shared_ptr<const node_info_msg_t> nodes;
    std::shared_ptr<const partition_info_msg_t> partitions;
};

// With the switches of the first of these partitions, or of the default one.
Result<ClusterReport> load_cluster_report(std::string_view partition_names);

// From Slurm's pairs of first and last index, which end in -1: a job's or partition's `node_inx`.
std::vector<NodeId> nodes_from_indices(const std::int32_t* pairs);

}  // namespace espalier::cli
