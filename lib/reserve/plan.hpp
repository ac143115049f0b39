// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <span>

#include "reserve/inventory.hpp"
#include "reserve/pool.hpp"

namespace espalier {

// What one pool has on a node.
struct Share {
    std::size_t pool = 0;              // its position in `pools:`
    std::vector<std::uint32_t> cores;  // by Slurm's numbers, in order
    std::uint64_t memory_mb = 0;       // 0 where Slurm does not allocate memory

    bool operator==(const Share&) const = default;
};

// A GPU and what it owns, which is a part of its pool's share.
struct GpuShare {
    std::string type = {};
    CoreRange near = {};  // its socket; for want of Cores= in gres.conf, one that it is given
    std::optional<std::size_t> pool = {};   // unset: it owns nothing
    std::vector<std::uint32_t> cores = {};  // in order
    std::uint64_t memory_mb = 0;
    bool slurm_knows_socket = false;

    bool operator==(const GpuShare&) const = default;
};

// How pools divide a node. Nodes that are alike have the same division.
struct Division {
    std::uint32_t cores = 0;  // of the node, specialised ones included
    std::vector<std::uint32_t> specialised_cores;
    std::uint64_t memory_mb = 0;      // of the node, less MemSpecLimit
    std::vector<Share> shares;        // by pool; never empty
    std::vector<GpuShare> gpus = {};  // all of the node's by number, if any of them owns something

    bool operator==(const Division&) const = default;
};

struct PoolPlan {
    static constexpr std::uint32_t undivided = UINT32_MAX;

    std::vector<Division> divisions;
    std::vector<std::uint32_t> division_by_node;       // a position in `divisions`, or undivided
    std::vector<std::vector<std::uint32_t>> user_ids;  // by pool: its `users`

    const Division* division_of(NodeId node) const {
        const auto at = index_of(node);
        if (at >= division_by_node.size() || division_by_node[at] == undivided) return nullptr;
        return &divisions[division_by_node[at]];
    }
};

struct PoolProblem {
    int line = 0;
    std::string message;  // cause; remedy
};

// Lays the pools over the nodes, each in turn, so that adding a pool moves none before it.
// Whatever cannot be done (an unknown name, a node that is too small) is left out of the plan and
// added to `problems`, once for each pool and cause. Where its hwloc file does not serve, a pool
// is laid by Slurm's sockets and cores.
PoolPlan plan_pools(std::span<const PoolSpec> pools, const Inventory& inventory,
                    std::vector<PoolProblem>& problems);

}  // namespace espalier
