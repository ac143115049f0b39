// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <array>

#include "topology/walk.hpp"

namespace espalier::search {

// Tells which paths cannot reach a goal that counts nodes with at most `limit` switches of one
// level. Without it the search would hold every pair of a switch count and a node count.
//
// The test is Lagrangian: if each node is charged a toll, n nodes gain at most n tolls plus
// whatever all the nodes within reach gain above the toll.
class SwitchBudget {
public:
    SwitchBudget(const Walk& walk, const Goal& goal, unsigned level);

    // No path uses fewer switches than this.
    std::uint32_t lower_bound() const;
    std::uint32_t switches() const { return switches_; }

    void set_limit(std::uint32_t limit);
    std::uint32_t limit() const { return limit_; }

    // For a path about to take junction `at`, which is a switch of the level.
    bool can_finish(std::uint32_t at, std::uint32_t used, std::int32_t nodes,
                    std::int32_t gain) const;

private:
    // A switch of the level, or a run that is below none and so costs nothing.
    struct Segment {
        bool costs = false;
        std::vector<std::int32_t> gains;
    };

    static std::int64_t above_toll(const Segment& segment, std::int64_t toll);
    std::int64_t most_within(std::uint32_t limit, auto value) const;
    std::int64_t most_gain(std::uint32_t limit, std::int64_t toll) const;
    std::int64_t best_toll(std::uint32_t limit) const;

    Goal goal_;
    std::vector<Segment> segments_;
    std::vector<std::uint32_t> segment_at_;  // by junction
    std::uint32_t switches_ = 0;
    std::int32_t highest_gain_ = 0;

    std::uint32_t limit_ = 0;
    std::int64_t toll_ = 0;

    // By first segment and switches allowed: the most nodes, gain, and gain above the toll.
    using Reach = std::array<std::int32_t, 3>;
    std::vector<Reach> reach_;
};

}  // namespace espalier::search
