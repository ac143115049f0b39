// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <unordered_map>

#include "reserve/side.hpp"

namespace espalier {

// How much of each pool's memory its running members hold. Slurm knows only each node's total.
class Ledger {
public:
    struct Holding {
        NodeId node{};
        std::uint64_t memory_mb = 0;
        std::vector<std::uint32_t> cores;
    };

    // A member is charged to its pool as far as the pool has memory left, and to the rest of the
    // node beyond that. One that was confined only after it started, elsewhere, is not charged.
    void charge(std::uint32_t job, std::size_t pool, bool confined,
                std::span<const Holding> holdings, const PoolPlan& plan);
    void release(std::uint32_t job);

    // By share of the node's division.
    std::span<const std::uint64_t> charged_on(NodeId node) const {
        if (index_of(node) >= by_node_.size()) return {};
        return by_node_[index_of(node)];
    }

    // The part of a job's `memory_mb` on a node that counts against a side with this access.
    std::uint64_t seen(std::uint32_t job, NodeId node, std::uint64_t memory_mb,
                       const Access& access) const;

private:
    struct Charge {
        NodeId node{};
        std::size_t share = 0;
        std::uint64_t memory_mb = 0;
    };

    std::unordered_map<std::uint32_t, std::vector<Charge>> by_job_;  // each by node
    std::vector<std::vector<std::uint64_t>> by_node_;
};

}  // namespace espalier
