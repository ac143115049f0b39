// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <set>
#include <string_view>

#include "reserve/plan.hpp"

// Settings that bear on pools and that Inventory, whose layout other programs rely on, has no
// place for.

namespace espalier {

// The cores of a node that RestrictedCoresPerGPU keeps for jobs with GPUs.
struct GpuCores {
    std::uint32_t count = 0;
    std::vector<std::uint32_t> cores;  // in order; Slurm picks them when the node first registers

    bool operator==(const GpuCores&) const = default;
};

struct Particulars {
    std::map<NodeId, GpuCores> gpu_cores;
    std::set<std::string, std::less<>> partitions_without_memory;  // by SelectTypeParameters
    std::set<std::string, std::less<>> partitions_by_socket;       // likewise
    bool nodes_may_join = false;  // MaxNodeCount leaves room for dynamic nodes

    const GpuCores& gpu_cores_of(NodeId node) const;
};

// How Inventory::nodes_in begins its cause if the hostlist itself is sound.
inline constexpr std::string_view no_such_node = "there is no node";

struct PoolFindings {
    std::vector<PoolProblem> problems;
    std::vector<PoolProblem> warnings;  // about what dynamic nodes may yet put right
};

// As in plan.hpp.
PoolPlan plan_pools(std::span<const PoolSpec> pools, const Inventory& inventory,
                    const Particulars& particulars, PoolFindings& findings);

}  // namespace espalier
