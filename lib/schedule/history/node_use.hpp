// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <optional>
#include <span>

#include "schedule/history/node_set.hpp"
#include "topology/solver.hpp"

namespace espalier {

struct Capacity {
    std::uint32_t cpus = 0;  // 0 for a number that is not in use
    std::uint32_t gpus = 0;
    std::uint32_t weight = 0;
};

// What a past job is taken to have asked for. A history says only what it got in all.
struct Need {
    std::uint32_t nodes = 1;
    bool is_whole = false;  // it shares its nodes with no other job
    std::uint32_t cpus_per_node = 1;
    std::uint32_t gpus_per_node = 0;
    std::uint32_t cpus = 0;  // in all, for the best level of a job on nodes of several sizes

    auto operator<=>(const Need&) const = default;
};

// What a job has of one node.
struct Part {
    NodeId node{};
    std::uint32_t cpus = 0;
    std::uint32_t gpus = 0;
};

// What is free on each node. It points into the capacities.
class NodeUse {
public:
    explicit NodeUse(std::span<const Capacity> capacities);

    // A job that shares these nodes spreads its `cpus` evenly.
    std::vector<Part> parts_on(std::span<const NodeId> nodes, const Need& need,
                               std::uint32_t cpus) const;
    // Jobs that shared cores, or were suspended, may hold more than there is.
    void hold(std::span<const Part> parts) { change(parts, -1); }
    void release(std::span<const Part> parts) { change(parts, 1); }

    const NodeSet& with_room() const { return with_room_; }

    bool suits(NodeId node, const Need& need) const {
        const auto& free = free_[index_of(node)];
        return free.cpus >= std::int64_t{need.cpus_per_node} &&
               free.gpus >= std::int64_t{need.gpus_per_node} && (!need.is_whole || is_idle(node));
    }

    // The solver's choice among those of the `offered` nodes that suit the job.
    std::optional<Placement> place(const Need& need, const NodeSet& offered, const Fabric& fabric,
                                   const SolverOptions& options) const;

private:
    struct Free {
        std::int32_t cpus = 0;
        std::int32_t gpus = 0;
    };

    bool is_idle(NodeId node) const {
        return free_[index_of(node)].cpus == std::int64_t{capacities_[index_of(node)].cpus};
    }
    void change(std::span<const Part> parts, int sign);

    std::span<const Capacity> capacities_;
    std::vector<Free> free_;
    NodeSet with_room_;
};

}  // namespace espalier
