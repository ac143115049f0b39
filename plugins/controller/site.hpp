// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <memory>
#include <vector>

#include "controller/inventory.hpp"
#include "policy/policy.hpp"
#include "topology/fabric.hpp"

namespace espalier::controller {

// The policy in force, and the cluster as it lies under it. Replaced whole, so a thread may keep
// using its copy.
struct SiteState {
    Policy policy;
    Fabric fabric;  // empty without a tree
    Fabric flat;    // without any topology: one leaf, on which to find the least waste
    bool mixed_nodes = false;

    Inventory inventory;
    PoolPlan plan;
    std::map<std::string, std::vector<const Division*>, std::less<>> divisions_by_partition;
    Queueing queueing;
    std::vector<std::string> complaints;  // about pools, as they were logged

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

}  // namespace espalier::controller
