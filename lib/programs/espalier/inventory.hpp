// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <string_view>

#include "reserve/particulars.hpp"

// What an Inventory needs, whether its nodes come from slurm.conf or from the controller.

namespace espalier::cli {

// Sets its functions, once the nodes are there. They stay valid in a copy.
void add_lookups(Inventory& inventory);

// From a node's CpuSpecList, or else its CoreSpecCount. `from_start` is spec_cores_first in
// SchedulerParameters.
void specialise_cores(Machine& machine, std::string_view cpu_list, std::uint32_t core_count,
                      bool from_start = false);

// From ranges such as "0-1,4-5".
std::vector<NodeId> nodes_numbered(std::string_view ranges);

}  // namespace espalier::cli
