// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <string_view>

#include "reserve/inventory.hpp"

namespace espalier {

// Fills in `gres` and `gpus` from a list such as "gpu:a100:4(S:0-1),nic". Slurm does not say there
// which GPU is on which socket, so those of a type are dealt out evenly over its sockets.
void set_gres(Machine& node, std::string_view list);

// Those below `limit`, in a list such as "0-3,8".
std::vector<std::uint32_t> numbers_in(std::string_view ranges, std::uint32_t limit = 1U << 20);

}  // namespace espalier
