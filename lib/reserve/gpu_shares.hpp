// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include "reserve/plan.hpp"

// Which cores each GPU owns.

namespace espalier {

// The node's GPUs, owning nothing yet. Where Slurm does not know their sockets they have those of
// `in_file`, if that has as many, or else are dealt out evenly and in order.
std::vector<GpuShare> gpus_of(const Machine& node, const Hardware* in_file);

// Gives each of `gpus` so many of the cores that are `free`, of which there must be enough. GPUs
// that share a socket with too few get equal parts of it, and the rest from nearby.
void deal_cores(std::span<GpuShare* const> gpus, std::uint32_t count, const Domain& machine,
                std::vector<bool> free);

}  // namespace espalier
