// SPDX-License-Identifier: GPL-2.0-or-later
#include "topology/cost_bound.hpp"

#include <array>
#include <cmath>
#include <optional>

namespace espalier::search {
namespace {

constexpr int max_rounds = 40;  // any rate gives a valid bound

std::array<std::uint64_t, 4> parts_of(const Cost& cost) {
    return {cost.weight, cost.spare_gpus, cost.cores, cost.nodes};
}

}  // namespace

CostBound::CostBound(const Walk& walk, const Goal& goal, const Corridor& corridor)
    : walk_(walk), goal_(goal), corridor_(corridor), leading_part_(3) {
    for (const auto& junction : walk) {
        const auto parts = parts_of(junction.cost);
        for (std::size_t part = 0; part < leading_part_; ++part) {
            if (parts[part] > 0) leading_part_ = part;
        }
    }
    for (const auto& layer : corridor.layers) rests_.emplace_back(layer.cells.size());
    double whole_cost = 0;
    for (const auto& junction : walk) {
        whole_cost += static_cast<double>(leading(junction.cost) * junction.nodes.size());
    }

    // The best rate is where a path that falls short and one that does not cost the same.
    auto enough = cheapest_at(whole_cost + 1);
    auto short_of = cheapest_at(0);
    if (short_of.gain >= goal.gain) enough = short_of;
    for (int round = 0; round < max_rounds && short_of.gain < goal.gain; ++round) {
        const auto rate =
            (enough.net(0) - short_of.net(0)) /
            static_cast<double>(std::max<std::int64_t>(1, enough.gain - short_of.gain));
        const auto next = cheapest_at(std::max(rate, 0.0));
        auto& replaced = next.gain >= goal.gain ? enough : short_of;
        if (next.gain == replaced.gain) break;
        replaced = next;
    }
    highest_ = enough.gain >= goal.gain ? enough.cost : static_cast<std::uint64_t>(whole_cost);
}

std::uint64_t CostBound::leading(const Cost& cost) const {
    return parts_of(cost)[leading_part_];
}

std::uint64_t CostBound::lowest() const {
    const auto bound = std::max(0.0, std::floor(still_to_pay(0, 0, 0)));
    return std::min(highest_, static_cast<std::uint64_t>(bound));
}

CostBound::Rest CostBound::cheapest_at(double rate) {
    rate_ = rate;
    for (auto at = static_cast<std::uint32_t>(walk_.size()); at-- > 0;) {
        const auto& junction = walk_[at];
        Rest own;
        for (std::size_t taken = 1; taken < junction.gains.size(); ++taken) {
            const Rest other{.cost = leading(junction.cost) * taken, .gain = junction.gains[taken]};
            if (other.net(rate) <= own.net(rate)) own = other;
        }
        for (const auto& row : corridor_.layers[at].rows) {
            std::optional<Rest> best;
            for_each_move(walk_, goal_, corridor_.digits, at, row.state, no_level, true,
                          [&](const Move& move) {
                              const auto* next = corridor_.layers[move.to].find(move.state);
                              if (next == nullptr) return;
                              const auto& rest = rests_[move.to][next->offset];
                              if (!best || rest.net(rate) < best->net(rate)) best = rest;
                          });
            const auto rest = best.value_or(Rest{});
            rests_[at][row.offset] = {.cost = own.cost + rest.cost, .gain = own.gain + rest.gain};
        }
    }
    return rests_[0][0];
}

}  // namespace espalier::search
