// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <algorithm>

#include "reserve/membership.hpp"

// Pools divide a node into sides: each pool's share, and the rest. This is what a job may have of
// each.

namespace espalier {

// Some GPUs of a node, by their numbers from the lowest bit.
using GpuSet = std::uint64_t;
inline constexpr GpuSet all_gpus = ~GpuSet{0};
inline constexpr std::size_t most_owning_gpus = 64;

inline bool has_gpu(GpuSet gpus, std::size_t number) {
    return (gpus >> number & 1) != 0;
}

// Which side of the pools a job is on, and what it wants of a node.
struct Side {
    Membership pool;
    bool all_cores = false;      // an exclusive job
    bool all_memory = false;     // --mem=0
    bool strict = false;         // no node that a pool would share with it
    bool keeps_to_pool = false;  // a member, as if its pool confined it
    PoolSet gpu_pools = {};      // of which it has the shares of the GPUs that it gets
    PoolSet lenders = {};        // whose idle cores and memory it may borrow
};

// What a side may use of the nodes of one division.
struct Access {
    bool allowed = true;
    std::vector<std::uint32_t> barred_cores;  // in order; specialised ones are Slurm's to bar
    std::vector<std::uint32_t> own_cores;     // of its pool, where it may use others too
    std::vector<std::uint32_t> lent_cores;    // to be taken last
    std::uint64_t memory_mb = 0;

    // By share of the division: whether the memory charged to it counts against the side.
    std::vector<bool> sees_share;
    bool sees_rest = true;  // likewise for memory that is charged to no pool

    // Of `memory_mb`, what its GPUs own; and their shares of the division, where those are lent.
    std::uint64_t memory_of_gpus_mb = 0;
    std::vector<std::size_t> lending_shares;

    // The first share that stays out of the side's reach.
    std::optional<std::size_t> beside;
};

bool is_confined(std::span<const PoolSpec> pools, const Side& side);

bool is_member_of_a_lender(std::span<const PoolSpec> pools, const Side& side);

// A node without pools is wholly open to a side that is not confined, and closed to one that is.
// `gpus` are those that the job gets there.
Access access_to(const Division& division, std::span<const PoolSpec> pools, const Side& side,
                 GpuSet gpus = all_gpus);

// Memory that running jobs hold on one node.
struct MemoryUse {
    std::uint64_t total_mb = 0;
    std::span<const std::uint64_t> by_share;  // may be shorter than the shares: the rest hold none
};

// The node's memory, and how much of it is in use, as the side is to see them.
struct MemoryView {
    std::uint64_t size_mb = 0;
    std::uint64_t used_mb = 0;
};

// Memory that is lent by a pool for each GPU is no GPU's in particular. So it is taken to be that
// of other GPUs than the job's, as far as they have any left.
std::uint64_t lent_by_other_gpus(const Division& division, const Access& access,
                                 const MemoryUse& use, std::uint64_t used_mb);

// Inline: it runs for every node in every test of a job.
inline MemoryView memory_view(const Division& division, const Access& access,
                              const MemoryUse& use) {
    std::uint64_t seen = 0;
    std::uint64_t rest = use.total_mb;
    for (std::size_t at = 0; at < use.by_share.size(); ++at) {
        const auto charged = std::min(rest, use.by_share[at]);
        rest -= charged;
        if (access.sees_share[at]) seen += charged;
    }
    if (access.sees_rest) {
        const auto used_mb = seen + rest;
        const auto aside_mb =
            access.lending_shares.empty() ? 0 : lent_by_other_gpus(division, access, use, used_mb);
        return {.size_mb = access.memory_mb + aside_mb, .used_mb = used_mb};
    }
    // Jobs from before a pool, and those that it yields to, may hold more than their side has.
    const auto free = division.memory_mb - std::min(division.memory_mb, use.total_mb);
    return {.size_mb = std::min(access.memory_mb, seen + free), .used_mb = seen};
}

}  // namespace espalier
