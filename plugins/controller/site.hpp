// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <memory>
#include <vector>

#include "controller/inventory.hpp"
#include "policy/policy.hpp"
#include "slurm/controller/gpu_cores.h"
#include "topology/fabric.hpp"

namespace espalier::controller {

// The policy in force, and the cluster as it lies under it. Replaced whole, so a thread may keep
// using its copy.
struct SiteState {
    Policy policy;
    std::vector<Fabric> fabrics;  // by topology; empty where that is no tree
    Fabric flat;                  // where there is no topology: one leaf, for the least waste
    bool mixed_nodes = false;

    Inventory inventory;
    Particulars particulars;
    std::shared_ptr<esp_gpu_cores_note> gpu_cores_note;  // null where no pool depends on them
    PoolPlan plan;
    std::map<std::string, std::vector<const Division*>, std::less<>> divisions_by_partition;
    Queueing queueing;
    std::vector<std::string> complaints;  // about pools, as they were logged

    const Fabric& fabric_in(const esp_partition* partition) const;
    // The tree with the most levels among those of the partitions, or with none given, of all.
    const Fabric& deepest_fabric(std::span<const esp_partition* const> partitions) const;
    // Without a tree: the one leaf, or nothing for a topology of another kind.
    const Fabric& flat_in(const esp_partition* partition) const;
    std::span<const Division* const> divisions_in(std::string_view partition) const;

    SiteState() = default;
    SiteState(const SiteState&) = delete;  // it points into itself
    SiteState& operator=(const SiteState&) = delete;
};

// Null until the controller has read its configuration.
std::shared_ptr<const SiteState> site();

// Reads the policy and the cluster again. False, with the cause logged, if the controller must not
// start.
bool reload_site();

// Lays the same policy over nodes or partitions that may have changed.
void refresh_site();

// Does that if a node has changed switches, or has registered with cores for its GPUs. Neither
// changes which pools a node has, so the books stay as they are.
void follow_moved_nodes();

}  // namespace espalier::controller
