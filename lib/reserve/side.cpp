// SPDX-License-Identifier: GPL-2.0-or-later
#include "reserve/side.hpp"

#include <algorithm>

namespace espalier {
namespace {

std::uint64_t less(std::uint64_t amount, std::uint64_t taken) {
    return amount - std::min(amount, taken);
}

void append(std::vector<std::uint32_t>& cores, const std::vector<std::uint32_t>& more) {
    cores.insert(cores.end(), more.begin(), more.end());
}

// The part of a share that is the job's own.
struct Own {
    std::vector<std::uint32_t> cores = {};  // in the order in which to take them
    std::uint64_t memory_mb = 0;
    // What members hold of it counts against the job. A GPU's share is free whenever the GPU is.
    bool is_common = false;
};

// A core of each GPU in turn, so that a job that takes few has some near each.
Own shares_of(GpuSet gpus, const Division& division, std::size_t pool, std::uint32_t cores_each) {
    Own own;
    for (std::uint32_t turn = 0; turn < cores_each; ++turn) {
        for (std::size_t number = 0; number < division.gpus.size(); ++number) {
            const auto& gpu = division.gpus[number];
            if (gpu.pool != pool || !has_gpu(gpus, number)) continue;
            own.cores.push_back(gpu.cores[turn]);
            if (turn == 0) own.memory_mb += gpu.memory_mb;
        }
    }
    return own;
}

Own own_part(const Share& share, const Division& division, const PoolSpec& pool, const Side& side,
             GpuSet gpus) {
    if (pool.is_per_gpu()) {
        return side.gpu_pools[share.pool]
                   ? shares_of(gpus, division, share.pool, pool.cores_per_gpu)
                   : Own{};
    }
    if (share.pool != side.pool) return {};
    return {.cores = share.cores, .memory_mb = share.memory_mb, .is_common = true};
}

Access confined_access(const Division& division, std::span<const PoolSpec> pools, const Side& side,
                       GpuSet gpus) {
    Access access;
    access.sees_rest = false;
    std::vector<bool> is_own(division.cores);
    for (const auto& share : division.shares) {
        const auto own = own_part(share, division, pools[share.pool], side, gpus);
        access.sees_share.push_back(own.is_common);
        access.memory_mb += own.memory_mb;
        for (const auto core : own.cores) is_own[core] = true;
    }
    for (std::uint32_t core = 0; core < division.cores; ++core) {
        if (!is_own[core]) access.barred_cores.push_back(core);
    }
    access.allowed = !side.strict && access.barred_cores.size() < division.cores;
    if (access.barred_cores.size() == division.cores) access.barred_cores.clear();
    return access;
}

}  // namespace

bool is_confined(std::span<const PoolSpec> pools, const Side& side) {
    return side.pool && (pools[*side.pool].confine || side.keeps_to_pool);
}

bool is_member_of_a_lender(std::span<const PoolSpec> pools, const Side& side) {
    for (std::size_t at = 0; at < pools.size(); ++at) {
        if (pools[at].lend && (side.pool == at || side.gpu_pools[at])) return true;
    }
    return false;
}

Access access_to(const Division& division, std::span<const PoolSpec> pools, const Side& side,
                 GpuSet gpus) {
    if (is_confined(pools, side)) return confined_access(division, pools, side, gpus);
    Access access;
    access.memory_mb = division.memory_mb;
    for (std::size_t at = 0; at < division.shares.size(); ++at) {
        const auto& share = division.shares[at];
        const auto& pool = pools[share.pool];
        const auto own = own_part(share, division, pool, side, gpus);
        const bool borrows = side.lenders[share.pool];
        const bool gets_memory =
            own.is_common || borrows || (pool.yields && (side.all_cores || side.all_memory));
        access.sees_share.push_back(gets_memory);
        if (!gets_memory)
            access.memory_mb = less(access.memory_mb, share.memory_mb - own.memory_mb);
        if (!gets_memory && own.memory_mb > 0 && pool.lend) {
            access.memory_of_gpus_mb += own.memory_mb;
            access.lending_shares.push_back(at);
        }
        append(access.own_cores, own.cores);
        if (borrows) append(access.lent_cores, share.cores);
        if (own.cores.size() == share.cores.size() || borrows || (pool.yields && side.all_cores))
            continue;
        std::ranges::copy_if(share.cores, std::back_inserter(access.barred_cores),
                             [&](auto core) { return std::ranges::count(own.cores, core) == 0; });
        if (!access.beside) access.beside = at;
    }
    std::ranges::sort(access.barred_cores);
    access.allowed = !side.strict || !access.beside;
    return access;
}

std::uint64_t lent_by_other_gpus(const Division& division, const Access& access,
                                 const MemoryUse& use, std::uint64_t used_mb) {
    std::uint64_t idle_mb = 0;
    for (const auto at : access.lending_shares)
        idle_mb +=
            less(division.shares[at].memory_mb, at < use.by_share.size() ? use.by_share[at] : 0);
    return std::min(less(idle_mb, access.memory_of_gpus_mb),
                    less(used_mb, access.memory_mb - access.memory_of_gpus_mb));
}

}  // namespace espalier
