// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include "topology/corridor.hpp"

namespace espalier::search {

// A lower bound on the leading part of the cost of the paths through a corridor, for a goal of a
// single resource. With it the node search holds only the few paths that come close to the best.
//
// The bound is Lagrangian: gain is paid for at a fixed rate, and any shortfall charged at it.
class CostBound {
public:
    CostBound(const Walk& walk, const Goal& goal, const Corridor& corridor);

    // The first part of the cost that any node of the walk adds to.
    std::uint64_t leading(const Cost& cost) const;

    // The best path's leading cost lies between these two.
    std::uint64_t lowest() const;
    std::uint64_t highest() const { return highest_; }

    // The least that a path in `cell` before junction `at`, with `gain` so far, must still add.
    double still_to_pay(std::uint32_t at, std::size_t cell, std::int32_t gain) const {
        return rests_[at][cell].net(rate_) + rate_ * (goal_.gain - gain);
    }

private:
    struct Rest {
        std::uint64_t cost = 0;
        std::int64_t gain = 0;

        double net(double rate) const {
            return static_cast<double>(cost) - rate * static_cast<double>(gain);
        }
    };

    Rest cheapest_at(double rate);

    const Walk& walk_;
    const Goal& goal_;
    const Corridor& corridor_;
    std::size_t leading_part_;
    double rate_ = 0;
    std::uint64_t highest_ = 0;
    // By junction and cell: the best way to the end at `rate_`.
    std::vector<std::vector<Rest>> rests_;
};

}  // namespace espalier::search
