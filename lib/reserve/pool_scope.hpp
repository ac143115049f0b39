// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <string_view>

#include "reserve/particulars.hpp"

namespace espalier {

// The keys by which the pool gives its size, and the value of the second.
inline const char* cores_key(const PoolSpec& pool) {
    return pool.is_per_gpu() ? "cores_per_gpu" : "cores";
}
inline const char* memory_key(const PoolSpec& pool) {
    return pool.is_per_gpu() ? "memory_per_gpu" : "memory";
}
inline std::optional<std::uint64_t> memory_asked(const PoolSpec& pool) {
    return pool.is_per_gpu() ? pool.memory_mb_per_gpu : pool.memory_mb;
}

// Adds a problem with one of a pool's keys.
void complain(const PoolSpec& pool, const std::string& key, std::string_view message,
              std::vector<PoolProblem>& problems);

// The nodes that a pool is meant for, in order, whether or not it fits them.
std::vector<NodeId> nodes_of(const PoolSpec& pool, const Inventory& inventory,
                             const Particulars& particulars, PoolFindings& findings);

// A job in a partition that gives out whole sockets, or does not count memory, could take what the
// pool has asked for.
void check_partitions_on(const PoolSpec& pool, std::span<const NodeId> nodes,
                         const Inventory& inventory, const Particulars& particulars,
                         std::vector<PoolProblem>& problems);

std::vector<std::uint32_t> user_ids_of(const PoolSpec& pool, const Inventory& inventory,
                                       std::vector<PoolProblem>& problems);

}  // namespace espalier
