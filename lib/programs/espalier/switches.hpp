// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include "base/error.hpp"
#include "schedule/cluster.hpp"

namespace espalier::cli {

// One of the running cluster's topologies, by its name in topology.yaml; "" for the default.
Result<Topology> load_live_topology(const Inventory& inventory, const std::string& name);

}  // namespace espalier::cli
