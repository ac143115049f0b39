// SPDX-License-Identifier: GPL-2.0-or-later
#include "reserve/ledger.hpp"

#include <algorithm>

namespace espalier {
namespace {

std::uint64_t due_to_member(const Share& share, const Ledger::Holding& holding, const Side& side,
                            const PoolSpec& pool, const Division& division) {
    if (!pool.is_per_gpu()) {
        const bool started_elsewhere =
            pool.confine &&
            std::ranges::find_first_of(holding.cores, share.cores) == holding.cores.end();
        return share.pool == side.pool && !started_elsewhere ? share.memory_mb : 0;
    }
    std::uint64_t memory_mb = 0;
    for (std::size_t number = 0; number < division.gpus.size(); ++number) {
        const auto& gpu = division.gpus[number];
        if (gpu.pool == share.pool && has_gpu(holding.gpus, number)) memory_mb += gpu.memory_mb;
    }
    return side.gpu_pools[share.pool] ? memory_mb : 0;
}

}  // namespace

void Ledger::charge(std::uint32_t job, const Side& side, std::span<const Holding> holdings,
                    std::span<const PoolSpec> pools, const PoolPlan& plan) {
    release(job);
    by_node_.resize(plan.division_by_node.size());
    auto& charges = by_job_[job];
    for (const auto& holding : holdings) {
        if (const auto* division = plan.division_of(holding.node))
            charge_on(holding, side, pools, *division, charges);
    }
    has_charges_.resize(by_node_.size());
    for (const auto& charge : charges) {
        if (charge.share) has_charges_[index_of(charge.node)] = true;
    }
    std::ranges::sort(charges, {}, &Charge::node);
}

void Ledger::charge_on(const Holding& holding, const Side& side, std::span<const PoolSpec> pools,
                       const Division& division, std::vector<Charge>& charges) {
    auto& charged = by_node_[index_of(holding.node)];
    charged.by_share.resize(division.shares.size());
    auto left = holding.memory_mb;
    const auto take = [&](std::optional<std::size_t> share, std::uint64_t most) {
        if (share)
            most = std::min(most, division.shares[*share].memory_mb - charged.by_share[*share]);
        const Charge charge{
            .node = holding.node, .share = share, .memory_mb = std::min(left, most)};
        if (charge.memory_mb == 0) return;
        charges.push_back(charge);
        total_of(charge) += charge.memory_mb;
        left -= charge.memory_mb;
    };
    auto rest_mb = division.memory_mb;
    for (std::size_t at = 0; at < division.shares.size(); ++at) {
        const auto& share = division.shares[at];
        take(at, due_to_member(share, holding, side, pools[share.pool], division));
        rest_mb -= share.memory_mb;
    }
    take(std::nullopt, rest_mb - std::min(rest_mb, charged.to_rest));
    // The members of a pool for each GPU do not look at its charges, so a loan from it stays with
    // the rest, where they see it.
    for (std::size_t at = 0; at < division.shares.size(); ++at) {
        const auto pool = division.shares[at].pool;
        if (side.lenders[pool] && !pools[pool].is_per_gpu()) take(at, left);
    }
    take(std::nullopt, left);
}

std::uint64_t& Ledger::total_of(const Charge& charge) {
    auto& charged = by_node_[index_of(charge.node)];
    return charge.share ? charged.by_share[*charge.share] : charged.to_rest;
}

void Ledger::release(std::uint32_t job) {
    const auto entry = by_job_.extract(job);
    if (!entry) return;
    for (const auto& charge : entry.mapped()) {
        total_of(charge) -= charge.memory_mb;
        has_charges_[index_of(charge.node)] = std::ranges::any_of(
            by_node_[index_of(charge.node)].by_share, [](auto memory_mb) { return memory_mb > 0; });
    }
}

std::uint64_t Ledger::seen(std::uint32_t job, NodeId node, std::uint64_t memory_mb,
                           const Access& access) const {
    std::uint64_t seen = 0;
    if (const auto entry = by_job_.find(job); entry != by_job_.end()) {
        const auto& charges = entry->second;
        for (auto charge = std::ranges::lower_bound(charges, node, {}, &Charge::node);
             charge != charges.end() && charge->node == node; ++charge) {
            const auto share = charge->share;
            if (!share) continue;
            const auto charged = std::min(memory_mb, charge->memory_mb);
            memory_mb -= charged;
            if (access.sees_share[*share]) seen += charged;
        }
    }
    return access.sees_rest ? seen + memory_mb : seen;
}

}  // namespace espalier
