// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <memory>
#include <vector>

#include "compat/handles.h"
#include "policy/policy.hpp"
#include "topology/fabric.hpp"

namespace espalier::controller {

// The policy and the fabric in force. Replaced whole, so a thread may keep using its copy.
struct SiteState {
    Policy policy;
    Fabric fabric;  // empty without a tree
};

// Null until the controller has read its configuration.
std::shared_ptr<const SiteState> site();

// Reads both again. False, with the cause logged, if the controller must not start.
bool reload_site();

std::vector<NodeId> node_list(const esp_nodes* nodes);

}  // namespace espalier::controller
