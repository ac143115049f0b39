// SPDX-License-Identifier: GPL-2.0-or-later
#include "topology/node_search.hpp"

#include <deque>
#include <map>

#include "topology/cost_bound.hpp"

namespace espalier::search {
namespace {

constexpr std::uint32_t no_choice = unlimited;

// Nodes taken from a run, linked to the choice before.
struct Choice {
    std::uint32_t previous = no_choice;
    std::uint32_t junction = 0;
    std::int32_t taken = 0;
};

// The end of one path: what it has cost and gained, and how to trace it back.
struct Label {
    Cost cost;
    std::int32_t gain = 0;
    Choice last;
};

// Paths to one state of which none has both more gain and less cost than another, by gain.
using Front = std::vector<Label>;

void add_unless_beaten(Front& front, const Label& label) {
    auto richer = std::ranges::lower_bound(front, label.gain, {}, &Label::gain);
    if (richer != front.end() && richer->cost <= label.cost) return;
    auto beaten = richer;
    while (beaten != front.begin() && (beaten - 1)->cost >= label.cost) --beaten;
    if (richer != front.end() && richer->gain == label.gain) ++richer;
    if (beaten == richer) {
        front.insert(beaten, label);
    } else {
        *beaten = label;
        front.erase(beaten + 1, richer);
    }
}

Cost times(const Cost& cost, std::uint32_t count) {
    return {.weight = cost.weight * count,
            .spare_gpus = cost.spare_gpus * count,
            .cores = cost.cores * count,
            .nodes = cost.nodes * count,
            .reluctant_nodes = cost.reluctant_nodes * count,
            .idle_gpus = cost.idle_gpus * count,
            .room = cost.room * count};
}

class NodeSearch {
public:
    // With a bound, only paths whose leading cost is at most `ceiling` are followed.
    NodeSearch(const Walk& walk, const Goal& goal, const Corridor& corridor,
               const CostBound* bound = nullptr, std::uint64_t ceiling = 0)
        : walk_(walk),
          goal_(goal),
          corridor_(corridor),
          bound_(bound),
          // The margin is for rounding in the bound.
          ceiling_(static_cast<double>(ceiling) * (1 + 1e-9) + 0.5),
          fronts_(corridor.layers.size()) {}

    std::optional<Takes> run(StepCounter& steps) {
        fronts_[0] = {Front{Label{}}};
        for (std::uint32_t at = 0; at < walk_.size(); ++at) {
            auto fronts = std::move(fronts_[at]);
            if (fronts.empty()) continue;
            for (const auto& row : corridor_.layers[at].rows) {
                for (auto nodes = row.first; nodes <= row.last; ++nodes) {
                    if (!steps.spend(extend(at, row.state, nodes, fronts[row.cell(nodes)]))) {
                        return std::nullopt;
                    }
                }
            }
        }
        const Label* best = nullptr;
        for (const auto& front : fronts_.back()) {
            if (!front.empty() && (!best || front[0].cost < best->cost)) best = &front[0];
        }
        if (best == nullptr) return std::nullopt;
        Takes takes(walk_.size());
        for (auto choice = best->last;; choice = choices_[choice.previous]) {
            if (choice.taken > 0) takes[choice.junction] = choice.taken;
            if (choice.previous == no_choice) return takes;
        }
    }

private:
    // Carries a front over junction `at`, and returns the steps that took.
    std::uint64_t extend(std::uint32_t at, const State& state, std::int32_t nodes, Front& front) {
        if (front.empty()) return 0;
        for (auto& label : front) {
            if (label.last.taken == 0) continue;
            choices_.push_back(label.last);
            label.last = {.previous = static_cast<std::uint32_t>(choices_.size() - 1)};
        }
        std::uint64_t work = 0;
        for_each_move(walk_, goal_, corridor_.digits, at, state, no_level, false,
                      [&](const Move& move) { work += follow(at, move, nodes, front); });
        return work;
    }

    std::uint64_t follow(std::uint32_t at, const Move& move, std::int32_t nodes,
                         const Front& front) {
        const auto& layer = corridor_.layers[move.to];
        const auto* row = layer.find(move.state);
        if (row == nullptr) return 1;
        fronts_[move.to].resize(layer.cells.size());
        std::uint64_t work = 1;
        // More nodes are no use to a label that has reached the goal, unless they are counted.
        auto useful_end = front.end();
        for (auto taken = move.fewest; taken <= move.most; ++taken) {
            const auto count = nodes + (goal_.counts_nodes ? taken : 0);
            if (!row->has(count)) continue;
            const auto gain = gain_of(walk_[at], taken);
            const auto cost = times(walk_[at].cost, move.enters ? 1 : taken);
            const auto least = layer.cells[row->cell(count)] - gain;
            auto label = std::ranges::lower_bound(front, least, {}, &Label::gain);
            for (; label < useful_end; ++label, ++work) {
                auto next = *label;
                next.cost += cost;
                next.gain = std::min(goal_.gain, next.gain + gain);
                next.last = {.previous = next.last.previous, .junction = at, .taken = taken};
                if (within_ceiling(move.to, row->cell(count), next)) {
                    add_unless_beaten(fronts_[move.to][row->cell(count)], next);
                }
                if (next.gain < goal_.gain) continue;
                if (!goal_.counts_nodes) useful_end = label;
                break;
            }
            ++work;
        }
        return work;
    }

    bool within_ceiling(std::uint32_t at, std::size_t cell, const Label& label) const {
        return bound_ == nullptr || static_cast<double>(bound_->leading(label.cost)) +
                                            bound_->still_to_pay(at, cell, label.gain) <=
                                        ceiling_;
    }

    const Walk& walk_;
    const Goal& goal_;
    const Corridor& corridor_;
    const CostBound* bound_;
    double ceiling_;
    std::vector<std::vector<Front>> fronts_;  // by junction and cell
    std::deque<Choice> choices_;  // millions; a vector would need thrice their room to grow
};

}  // namespace

std::optional<Takes> cheapest_path(const Walk& walk, const Goal& goal, const Corridor& corridor,
                                   StepCounter& steps, std::uint64_t steps_per_cell) {
    if (!goal.single()) return NodeSearch(walk, goal, corridor).run(steps);
    // The bound takes a dozen passes over the corridor, which only a search that is wide repays.
    std::uint64_t cells = 0;
    for (const auto& layer : corridor.layers) cells += layer.cells.size();
    StepCounter quick(steps_per_cell * cells);
    if (auto takes = NodeSearch(walk, goal, corridor).run(quick)) return takes;

    const CostBound bound(walk, goal, corridor);
    for (std::uint64_t margin = 1; steps.spend(0); margin *= 3) {
        const auto ceiling = std::min(bound.highest(), bound.lowest() + margin);
        auto takes = NodeSearch(walk, goal, corridor, &bound, ceiling).run(steps);
        if (takes || ceiling == bound.highest()) return takes;
    }
    return std::nullopt;
}

Takes any_path(const Walk& walk, const Goal& goal, const Corridor& corridor) {
    struct Position {
        std::uint32_t at = 0;
        State state;
        std::int32_t nodes = 0;
        std::int32_t gain = 0;
    };
    Takes takes(walk.size());
    for (Position here; here.at < walk.size();) {
        // Every cell of a corridor has a move that stays in it. The last one found takes the most
        // nodes.
        Position next{.at = static_cast<std::uint32_t>(walk.size()), .state = {}};
        for_each_move(walk, goal, corridor.digits, here.at, here.state, no_level, true,
                      [&](const Move& move) {
                          const auto& layer = corridor.layers[move.to];
                          const auto* row = layer.find(move.state);
                          for (auto taken = move.fewest; row && taken <= move.most; ++taken) {
                              const auto nodes = here.nodes + (goal.counts_nodes ? taken : 0);
                              const auto gain =
                                  std::min(goal.gain, here.gain + gain_of(walk[here.at], taken));
                              if (!row->has(nodes) || gain < layer.cells[row->cell(nodes)])
                                  continue;
                              next = {
                                  .at = move.to, .state = move.state, .nodes = nodes, .gain = gain};
                              takes[here.at] = taken;
                          }
                      });
        here = next;
    }
    return takes;
}

Nodes tightest_nodes(const Walk& walk, const Goal& goal, const Takes& takes) {
    std::int64_t slack = -goal.gain;
    for (std::size_t at = 0; at < walk.size(); ++at) {
        for (std::int32_t k = 0; k < takes[at]; ++k) slack += gain_of(*walk[at].nodes[k], goal);
    }
    Nodes chosen;
    for (auto at = walk.size(); at-- > 0;) {
        if (takes[at] == 0) continue;
        const auto& run = walk[at].nodes;
        std::multimap<std::int64_t, const Candidate*> unused;
        for (auto node = run.begin() + takes[at]; node != run.end(); ++node) {
            unused.emplace(gain_of(**node, goal), *node);
        }
        for (auto k = takes[at]; k-- > 0;) {
            const auto gain = gain_of(*run[k], goal);
            const auto smaller = unused.lower_bound(gain - slack);
            if (smaller == unused.end() || smaller->first >= gain) {
                chosen.push_back(run[k]);
                continue;
            }
            slack -= gain - smaller->first;
            chosen.push_back(smaller->second);
            unused.erase(smaller);
            unused.emplace(gain, run[k]);
        }
    }
    return chosen;
}

}  // namespace espalier::search
