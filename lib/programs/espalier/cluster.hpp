// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include "programs/espalier/controller.hpp"
#include "schedule/prediction/load.hpp"

namespace espalier::cli {

// The controller's own answers, as far as the caller may see them. A NodeId is a position in
// `nodes->node_array`; a node that is hidden or deleted has no name.
struct ClusterReport {
    std::shared_ptr<const slurm_conf_t> settings;
    std::shared_ptr<const node_info_msg_t> nodes;
    std::shared_ptr<const partition_info_msg_t> partitions;

    std::span<const partition_info_t> all_partitions() const {
        return {partitions->partition_array, partitions->record_count};
    }
    const partition_info_t* partition(std::string_view name) const;  // null if there is none
    std::string default_partition() const;
    bool runs_espalier() const;
    bool has_accounting() const;
    bool hides_from_caller(std::uint16_t private_data) const;
};

Result<ClusterReport> load_cluster_report();

// This asks for the switches too.
Result<ClusterFacts> facts_of(const ClusterReport& report);

// From Slurm's pairs of first and last index, which end in -1: a job's or partition's `node_inx`.
std::vector<NodeId> nodes_from_indices(const std::int32_t* pairs);

}  // namespace espalier::cli
