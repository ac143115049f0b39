// SPDX-License-Identifier: GPL-2.0-or-later
#include "reserve/side.hpp"

#include <algorithm>

namespace espalier {
namespace {

std::uint64_t less(std::uint64_t amount, std::uint64_t taken) {
    return amount - std::min(amount, taken);
}

Access confined_access(const Division& division, std::size_t pool) {
    Access access;
    access.allowed = access.sees_rest = false;
    for (const auto& share : division.shares) {
        access.sees_share.push_back(share.pool == pool);
        if (share.pool != pool) continue;
        access.allowed = true;
        access.memory_mb = share.memory_mb;
        for (std::uint32_t core = 0; core < division.cores; ++core) {
            if (!std::ranges::binary_search(share.cores, core)) access.barred_cores.push_back(core);
        }
    }
    return access;
}

}  // namespace

bool is_confined(std::span<const PoolSpec> pools, const Side& side) {
    return side.pool && (pools[*side.pool].confine || side.keeps_to_pool);
}

Access access_to(const Division& division, std::span<const PoolSpec> pools, const Side& side) {
    if (side.pool && is_confined(pools, side)) {
        auto access = confined_access(division, *side.pool);
        access.allowed &= !side.strict;
        return access;
    }
    Access access;
    access.memory_mb = division.memory_mb;
    for (std::size_t at = 0; at < division.shares.size(); ++at) {
        const auto& share = division.shares[at];
        const bool own = share.pool == side.pool;
        const bool yields = pools[share.pool].yields;
        const bool gets_memory = own || (yields && (side.all_cores || side.all_memory));
        access.sees_share.push_back(gets_memory);
        if (!gets_memory) access.memory_mb = less(access.memory_mb, share.memory_mb);
        if (own) access.own_cores = share.cores;
        if (own || (yields && side.all_cores)) continue;
        access.barred_cores.insert(access.barred_cores.end(), share.cores.begin(),
                                   share.cores.end());
        if (!access.beside) access.beside = at;
    }
    std::ranges::sort(access.barred_cores);
    access.allowed = !side.strict || !access.beside;
    return access;
}

}  // namespace espalier
