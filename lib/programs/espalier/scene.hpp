// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include "policy/policy.hpp"
#include "programs/espalier/cluster.hpp"
#include "programs/espalier/command.hpp"
#include "reserve/particulars.hpp"
#include "topology/idle_cluster.hpp"

namespace espalier::cli {

// A cluster under a policy: the running one, or one that files describe.
struct Scene {
    Inventory inventory;
    Particulars particulars;
    std::vector<NodeSpec> specs;  // by NodeId, as is `load`
    std::vector<NodeLoad> load;
    Fabric fabric;
    Policy policy;
    PoolPlan plan;
    std::string default_partition;
    bool runs_espalier = false;
    bool has_accounting = false;
    std::shared_ptr<const void> texts;  // what `specs` point into

    const std::string& name_of(NodeId node) const { return inventory.nodes[index_of(node)].name; }
    std::string hostlist_of(std::span<const NodeId> nodes) const;
};

// As a job in these partitions sees it. Under the policy in force, unless another is given.
Result<Scene> live_scene(std::string_view partitions = "", const Policy* policy = nullptr);

// The options with which a command works from files, and the scene that they name, or else the live
// one.
std::vector<Option> offline_options();
Result<Scene> scene_for(const Call& call, std::string_view partitions = "");

}  // namespace espalier::cli
