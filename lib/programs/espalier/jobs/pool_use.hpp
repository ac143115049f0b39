// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <set>

#include "programs/espalier/scene.hpp"

namespace espalier::cli {

struct GpuUse {
    std::uint64_t count = 0;
    std::uint64_t used = 0;
};

struct PoolUse {
    std::vector<NodeId> nodes;
    std::uint64_t cpus = 0;
    std::uint64_t used_cpus = 0;
    std::uint64_t memory_mb = 0;
    // By Slurm's numbers for the cores, and the memory, on each.
    std::map<std::pair<std::vector<std::uint32_t>, std::uint64_t>, std::vector<NodeId>> shares;
    // By type, and by the memory that each owns.
    std::map<std::pair<std::string, std::uint64_t>, GpuUse> gpus;
    std::uint64_t lent_cpus = 0;
    std::set<std::string> borrowers;
};

// By pool, and by the running jobs that the scene's load has.
std::vector<PoolUse> use_of_pools(const Scene& scene);

}  // namespace espalier::cli
