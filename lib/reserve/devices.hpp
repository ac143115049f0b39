// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <hwloc.h>

#include <vector>

namespace espalier {

// One object for each device.
std::vector<hwloc_obj_t> find_gpus(hwloc_topology_t topology);
std::vector<hwloc_obj_t> find_adapters(hwloc_topology_t topology);

}  // namespace espalier
