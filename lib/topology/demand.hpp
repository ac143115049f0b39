// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <algorithm>
#include <compare>
#include <cstdint>
#include <vector>

#include "topology/request.hpp"

namespace espalier::search {

// Candidates in the caller's array.
using Nodes = std::vector<const Candidate*>;

// What is left of a request once its required nodes are taken.
struct Demand {
    std::int64_t min_nodes = 0;
    std::int64_t max_nodes = 0;
    std::int64_t cpus = 0;
    std::int64_t gpus = 0;
};

// What some nodes offer together.
struct Supply {
    std::int64_t nodes = 0;
    std::int64_t cpus = 0;
    std::int64_t gpus = 0;

    void add(const Candidate& node, std::int64_t times = 1) {
        nodes += times;
        cpus += times * node.cpus;
        gpus += times * node.gpus;
    }

    bool meets(const Demand& demand) const {
        return nodes >= demand.min_nodes && nodes <= demand.max_nodes && cpus >= demand.cpus &&
               gpus >= demand.gpus;
    }
};

inline Supply supply_of(const Nodes& nodes) {
    Supply supply;
    for (const auto* node : nodes) supply.add(*node);
    return supply;
}

inline Demand demand_beyond(const Nodes& required, const Request& request) {
    const auto have = supply_of(required);
    const auto rest = [](std::int64_t all, std::int64_t met) { return std::max(all, met) - met; };
    return {.min_nodes = rest(std::max(request.min_nodes, 1U), have.nodes),
            .max_nodes = request.max_nodes - have.nodes,
            .cpus = rest(request.cpus, have.cpus),
            .gpus = rest(request.gpus, have.gpus)};
}

// Parts 3 to 5 of the cost in solver.hpp, then the tie-breaks that add up over nodes and switches.
struct Cost {
    std::uint64_t weight = 0;
    std::uint32_t spare_gpus = 0;
    std::uint32_t cores = 0;
    std::uint32_t nodes = 0;
    std::uint32_t reluctant_nodes = 0;  // those above tier 0
    // A job without GPUs thus leaves the cores beside them free, and one with GPUs fills up nodes.
    std::uint32_t idle_gpus = 0;
    std::uint64_t room = 0;  // under the switches used, as CandidateTree::room() has it

    auto operator<=>(const Cost&) const = default;

    Cost& operator+=(const Cost& other) {
        weight += other.weight;
        spare_gpus += other.spare_gpus;
        cores += other.cores;
        nodes += other.nodes;
        reluctant_nodes += other.reluctant_nodes;
        idle_gpus += other.idle_gpus;
        room += other.room;
        return *this;
    }
};

// What a node costs one job.
struct Pricing {
    std::uint32_t lowest_weight = 0;
    bool exclusive = false;

    Cost operator()(const Candidate& node) const {
        return {.weight = node.weight - lowest_weight,
                .spare_gpus = exclusive ? node.spare_gpus : 0,
                .cores = exclusive ? node.cores : 0,
                .nodes = 1,
                .reluctant_nodes = node.tier > 0 ? 1U : 0U,
                .idle_gpus = node.idle_gpus};
    }
};

// Keeps a search from holding the controller's locks for long.
class StepCounter {
public:
    explicit StepCounter(std::uint64_t limit) : limit_(limit) {}

    // False once the limit is passed.
    bool spend(std::uint64_t steps) {
        spent_ += steps;
        return spent_ <= limit_;
    }

    bool can_afford(std::uint64_t steps) const { return spent_ + steps <= limit_; }

private:
    std::uint64_t limit_;
    std::uint64_t spent_ = 0;
};

}  // namespace espalier::search
