// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include "programs/espalier/cluster.hpp"
#include "programs/espalier/command.hpp"

namespace espalier::cli {

// A cluster and its load: the running one, or one that files describe.
struct Scene {
    std::shared_ptr<const Cluster> cluster;
    Load load;
    std::string partition;                     // the one that is looked at, or the default
    std::optional<ClusterReport> report = {};  // of the running one
    bool is_assumed = false;                   // from a topology alone, with no slurm.conf

    const Fabric& fabric() const { return cluster->fabric_in(partition); }
    const std::string& name_of(NodeId node) const {
        return cluster->inventory().nodes[index_of(node)].name;
    }
    std::string hostlist_of(std::span<const NodeId> nodes) const;

    std::uint32_t threads_of(NodeId node) const;   // that Slurm counts as CPUs, on each core
    std::uint32_t usable_cpus(NodeId node) const;  // less the specialised ones
    // Of a pool's own cores, by the jobs that the load has.
    std::uint32_t used_cpus_of(NodeId node, const Share& share) const;
    // Of those, the ones that this job has on loan.
    std::uint32_t lent_cpus_of(const Load::Tenant& tenant, const Share& share) const;

    std::string why_not_active() const;
};

// For a job in these partitions, joined by commas. Under the policy in force, unless another is
// given. The load has each node's state and totals; jobs/live_load.hpp adds the rest.
Result<Scene> live_scene(std::string_view partitions = "", const Policy* policy = nullptr);

// The options with which a command works from files, and the scene that they name, or else the live
// one.
std::vector<Option> offline_options();
Result<Scene> scene_for(const Call& call, std::string_view partitions = "");

}  // namespace espalier::cli
