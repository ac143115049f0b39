// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <algorithm>
#include <span>

#include "topology/walk.hpp"

namespace espalier::search {

// The counts of switches used on the levels that are settled, as the digits of one number, so that
// states compare quickly.
__extension__ using SwitchCode = unsigned __int128;

// Where a path stands, apart from its gain and its node count.
struct State {
    SwitchCode switches = 0;
    std::uint32_t gpus = 0;       // up to the goal's
    std::uint32_t unsettled = 0;  // switches used on the level being searched

    auto operator<=>(const State&) const = default;
};

// One value for each node count in [first, last].
struct Row {
    State state;
    std::int32_t first = 0;
    std::int32_t last = 0;
    std::size_t offset = 0;

    std::size_t cell(std::int32_t nodes) const { return offset + (nodes - first); }
    bool has(std::int32_t nodes) const { return first <= nodes && nodes <= last; }
};

// The states before one junction of a walk, in order.
struct Layer {
    std::vector<Row> rows;
    std::vector<std::int32_t> cells;

    const Row* find(const State& state) const {
        const auto row = std::ranges::lower_bound(rows, state, {}, &Row::state);
        return row != rows.end() && row->state == state ? &*row : nullptr;
    }
};

// A way on from a state. `fewest` to `most` nodes of a run lead to the same next state.
struct Move {
    std::uint32_t to = 0;
    State state;
    std::int32_t fewest = 0;
    std::int32_t most = 0;
    bool enters = false;
};

// The paths through a walk that are best on the levels settled so far. A cell holds the least
// gain with which a path in that state can still reach the goal.
struct Corridor {
    static constexpr std::int32_t closed = 1 << 30;

    std::vector<Layer> layers;          // one for each junction, and the end
    std::vector<SwitchCode> digits;     // by level: what entering a switch adds; 0 if unsettled
    std::vector<std::uint32_t> counts;  // of switches on the settled levels, from the top down
};

inline constexpr unsigned no_level = unlimited;

// Calls `visit` with each move from `state` at junction `at`. Entering a switch on `searched_level`
// counts as unsettled. With `whole_runs`, part of a run is tried only if the goal keeps track of
// more than the gain.
void for_each_move(const Walk& walk, const Goal& goal, std::span<const SwitchCode> digits,
                   std::uint32_t at, const State& state, unsigned searched_level, bool whole_runs,
                   auto visit) {
    const auto& junction = walk[at];
    if (!junction.is_run()) {
        auto inside = state;
        inside.switches += digits[junction.level];
        inside.unsettled += junction.level == searched_level ? 1 : 0;
        visit(Move{.to = at + 1, .state = inside, .enters = true});
        if (junction.skip_to != Junction::must_enter)
            visit(Move{.to = junction.skip_to, .state = state});
        return;
    }
    const auto size = static_cast<std::int32_t>(junction.nodes.size());
    const auto most = goal.counts_nodes ? std::min(size, goal.max_nodes) : size;
    for (auto taken = whole_runs && goal.single() ? size : 0; taken <= most; ++taken) {
        auto next = state;
        next.gpus = static_cast<std::uint32_t>(
            std::min<std::uint64_t>(goal.gpus, state.gpus + std::uint64_t{junction.gpus} * taken));
        const bool rest_alike = junction.gpus == 0 || next.gpus == goal.gpus;
        visit(
            Move{.to = at + 1, .state = next, .fewest = taken, .most = rest_alike ? most : taken});
        if (rest_alike) break;
    }
}

inline std::int32_t gain_of(const Junction& junction, std::int32_t taken) {
    return junction.is_run() ? junction.gains[taken] : 0;
}

}  // namespace espalier::search
