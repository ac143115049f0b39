// SPDX-License-Identifier: GPL-2.0-or-later
#include "reserve/ledger.hpp"

#include <algorithm>

namespace espalier {

void Ledger::charge(std::uint32_t job, std::size_t pool, bool confined,
                    std::span<const Holding> holdings, const PoolPlan& plan) {
    release(job);
    by_node_.resize(plan.division_by_node.size());
    auto& charges = by_job_[job];
    for (const auto& holding : holdings) {
        const auto* division = plan.division_of(holding.node);
        if (division == nullptr) continue;
        const auto share = std::ranges::find(division->shares, pool, &Share::pool);
        if (share == division->shares.end()) continue;
        if (confined &&
            std::ranges::find_first_of(holding.cores, share->cores) == holding.cores.end()) {
            continue;
        }
        const std::size_t at = share - division->shares.begin();
        auto& charged = by_node_[index_of(holding.node)];
        charged.resize(division->shares.size());
        charges.push_back(
            {.node = holding.node,
             .share = at,
             .memory_mb = std::min(holding.memory_mb, share->memory_mb - charged[at])});
        charged[at] += charges.back().memory_mb;
    }
    std::ranges::sort(charges, {}, &Charge::node);
}

void Ledger::release(std::uint32_t job) {
    const auto entry = by_job_.extract(job);
    if (!entry) return;
    for (const auto& charge : entry.mapped()) {
        by_node_[index_of(charge.node)][charge.share] -= charge.memory_mb;
    }
}

std::uint64_t Ledger::seen(std::uint32_t job, NodeId node, std::uint64_t memory_mb,
                           const Access& access) const {
    std::uint64_t seen = 0;
    if (const auto entry = by_job_.find(job); entry != by_job_.end()) {
        const auto charge = std::ranges::lower_bound(entry->second, node, {}, &Charge::node);
        if (charge != entry->second.end() && charge->node == node) {
            const auto charged = std::min(memory_mb, charge->memory_mb);
            memory_mb -= charged;
            if (access.sees_share[charge->share]) seen = charged;
        }
    }
    return access.sees_rest ? seen + memory_mb : seen;
}

}  // namespace espalier
