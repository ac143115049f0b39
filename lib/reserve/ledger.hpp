// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <unordered_map>

#include "reserve/side.hpp"

namespace espalier {

// How much of each pool's memory running jobs hold. Slurm knows only each node's total.
class Ledger {
public:
    struct Holding {
        NodeId node{};
        std::uint64_t memory_mb = 0;
        std::vector<std::uint32_t> cores;
        GpuSet gpus = 0;
    };

    // A member is charged to its pool, or to the shares of its GPUs, as far as they have memory
    // left, and to the rest of the node beyond that. One that was confined only after it started,
    // elsewhere, is not charged to the pool. A borrower is charged to its lenders for what the rest
    // no longer has; so where pools lend, every job must be charged, and borrowers last.
    void charge(std::uint32_t job, const Side& side, std::span<const Holding> holdings,
                std::span<const PoolSpec> pools, const PoolPlan& plan);
    void release(std::uint32_t job);

    // By share of the node's division.
    std::span<const std::uint64_t> charged_on(NodeId node) const {
        if (index_of(node) >= has_charges_.size() || !has_charges_[index_of(node)]) return {};
        return by_node_[index_of(node)].by_share;
    }

    // The part of a job's `memory_mb` on a node that counts against a side with this access.
    std::uint64_t seen(std::uint32_t job, NodeId node, std::uint64_t memory_mb,
                       const Access& access) const;

private:
    struct Charge {
        NodeId node{};
        std::optional<std::size_t> share;  // unset for the rest
        std::uint64_t memory_mb = 0;
    };
    struct Charged {
        std::vector<std::uint64_t> by_share;
        std::uint64_t to_rest = 0;
    };

    void charge_on(const Holding& holding, const Side& side, std::span<const PoolSpec> pools,
                   const Division& division, std::vector<Charge>& charges);
    std::uint64_t& total_of(const Charge& charge);

    std::unordered_map<std::uint32_t, std::vector<Charge>> by_job_;  // each by node
    std::vector<Charged> by_node_;
    std::vector<bool> has_charges_;  // to a share; a test asks for every node, and most have none
};

}  // namespace espalier
