// SPDX-License-Identifier: GPL-2.0-or-later
#include "programs/espalier/cluster_files.hpp"

#include "programs/espalier/input.hpp"
#include "programs/espalier/slurm_conf.hpp"
#include "slurm/client/api.h"

namespace espalier::cli {

Result<OfflineCluster> read_cluster_files(const std::filesystem::path& slurm_conf) {
    auto conf = read_slurm_conf(slurm_conf);
    if (conf.findings.errors() > 0) return failure(describe(conf.findings.first_error()));
    ClusterFacts facts{.inventory = conf.inventory,
                       .node = [specs = conf.specs, texts = conf.features](
                                   NodeId node) { return std::optional(specs.at(index_of(node))); },
                       .topologies = {Topology{.is_flat = !conf.lists("TopologyPlugin", "tree")}},
                       .gpu_cores = conf.particulars.gpu_cores,
                       .nodes_may_join = conf.particulars.nodes_may_join,
                       .min_priority_to_reserve = conf.scheduler.min_priority_to_reserve,
                       .priorities_are_flat = conf.scheduler.priorities_are_flat,
                       .range_stays_light = ESP_RANGE_STAYS_LIGHT};
    for (const auto& [name, tier] : conf.scheduler.priority_tiers) {
        auto& partition = facts.partitions[name];
        partition.priority_tier = tier;
        partition.is_exclusive = conf.scheduler.exclusive_partitions.contains(name);
        partition.counts_memory = !conf.particulars.partitions_without_memory.contains(name);
        partition.allocates_sockets = conf.particulars.partitions_by_socket.contains(name);
    }
    return OfflineCluster{.facts = std::move(facts), .default_partition = conf.default_partition};
}

}  // namespace espalier::cli
