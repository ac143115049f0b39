// SPDX-License-Identifier: GPL-2.0-or-later
#include "topology/switch_search.hpp"

#include <numeric>

#include "topology/switch_budget.hpp"

namespace espalier::search {
namespace {

constexpr std::int32_t unreached = -(1 << 30);
constexpr std::size_t max_cells = 32'000'000;  // 128 MB
// A cell is far cheaper than a step of the node search.
constexpr std::uint64_t cells_per_step = 64;

// All layers are kept until the sweep is done, so their spare room would add up.
void shrink(auto& items) {
    if (items.capacity() > items.size() + items.size() / 8 + 16) items.shrink_to_fit();
}

// Shrinks rows to the cells that are not `blank`, and drops those that have none.
void compact(Layer& layer, std::int32_t blank) {
    std::size_t rows = 0;
    std::size_t cells = 0;
    for (auto row : layer.rows) {
        auto first = row.first;
        while (first <= row.last && layer.cells[row.cell(first)] == blank) ++first;
        if (first > row.last) continue;
        while (layer.cells[row.cell(row.last)] == blank) --row.last;
        const auto offset = cells;
        for (auto nodes = first; nodes <= row.last; ++nodes) {
            layer.cells[cells++] = layer.cells[row.cell(nodes)];
        }
        layer.rows[rows++] = {
            .state = row.state, .first = first, .last = row.last, .offset = offset};
    }
    layer.rows.resize(rows);
    layer.cells.resize(cells);
    shrink(layer.cells);
    shrink(layer.rows);
}

// One pass forward, for the most gain in each state, and one back, for the least that will do.
class Sweep {
public:
    Sweep(const Walk& walk, const Goal& goal, const Corridor& wide, unsigned level,
          const SwitchBudget* budget, StepCounter& steps)
        : walk_(walk),
          goal_(goal),
          wide_(wide),
          level_(level),
          budget_(budget),
          steps_(steps),
          layers_(walk.size() + 1),
          arrivals_(walk.size() + 1) {}

    // False if a bound is passed.
    bool forward() {
        layers_[0] = {.rows = {Row{}}, .cells = {0}};
        std::size_t cells = 0;
        for (std::uint32_t at = 0; at < walk_.size(); ++at) {
            depart(at);
            const auto work = arrive(at + 1);
            cells += layers_[at + 1].cells.size() + 12 * layers_[at + 1].rows.size();
            if (!steps_.spend(work / cells_per_step) || cells > max_cells) return false;
        }
        return true;
    }

    // The fewest switches of the level on a path that reaches the goal.
    std::optional<std::uint32_t> fewest() const {
        const auto& end = layers_.back();
        for (const auto& row : end.rows) {
            for (auto nodes = row.first; nodes <= row.last; ++nodes) {
                if (reaches_goal(row, nodes)) return row.state.unsettled;
            }
        }
        return std::nullopt;
    }

    std::vector<Layer> backward(std::uint32_t fewest) && {
        auto& end = layers_.back();
        for (const auto& row : end.rows) {
            for (auto nodes = row.first; nodes <= row.last; ++nodes) {
                const bool best = row.state.unsettled == fewest && reaches_goal(row, nodes);
                end.cells[row.cell(nodes)] = best ? goal_.gain : Corridor::closed;
            }
        }
        compact(end, Corridor::closed);
        for (auto at = static_cast<std::uint32_t>(walk_.size()); at-- > 0;) {
            for (const auto& row : layers_[at].rows) set_least_gains(at, row);
            compact(layers_[at], Corridor::closed);
        }
        return std::move(layers_);
    }

private:
    struct Arrival {
        Move move;
        std::uint32_t from = 0;
        const Row* row = nullptr;
    };

    std::int32_t shift(std::int32_t taken) const { return goal_.counts_nodes ? taken : 0; }

    bool reaches_goal(const Row& row, std::int32_t nodes) const {
        return row.state.gpus == goal_.gpus && nodes >= goal_.min_nodes &&
               layers_.back().cells[row.cell(nodes)] >= goal_.gain;
    }

    void depart(std::uint32_t at) {
        for (const auto& row : layers_[at].rows) {
            for_each_move(walk_, goal_, wide_.digits, at, row.state, level_, true,
                          [&](const Move& move) {
                              if (budget_ && move.state.unsettled > budget_->limit()) return;
                              arrivals_[move.to].push_back({.move = move, .from = at, .row = &row});
                          });
        }
    }

    // Builds the layer before junction `at`, and returns the cells worked on.
    std::uint64_t arrive(std::uint32_t at) {
        auto arrivals = std::move(arrivals_[at]);
        std::ranges::sort(arrivals, {}, [](const Arrival& each) { return each.move.state; });
        auto& layer = layers_[at];
        std::uint64_t work = 0;
        for (auto first = arrivals.begin(), last = first; first != arrivals.end(); first = last) {
            const auto state = first->move.state;
            last = std::find_if(first, arrivals.end(),
                                [&](const Arrival& each) { return each.move.state != state; });
            const Row* bound = nullptr;
            if (!wide_.layers.empty()) {
                bound = wide_.layers[at].find(
                    {.switches = state.switches, .gpus = state.gpus, .unsettled = 0});
                if (bound == nullptr) continue;
            }
            const auto row = window({first, last}, bound, layer.cells.size());
            if (row.first > row.last) continue;
            layer.cells.resize(row.cell(row.last) + 1, unreached);
            for (auto each = first; each != last; ++each) work += merge(*each, row, layer);
            prune(at, row, bound);
            layer.rows.push_back(row);
        }
        compact(layer, unreached);
        return work + cells_per_step * arrivals.size();
    }

    Row window(std::span<const Arrival> arrivals, const Row* bound, std::size_t offset) const {
        Row row{.state = arrivals.front().move.state,
                .first = goal_.max_nodes + 1,
                .last = 0,
                .offset = offset};
        for (const auto& each : arrivals) {
            row.first = std::min(row.first, each.row->first + shift(each.move.fewest));
            row.last = std::max(row.last, each.row->last + shift(each.move.most));
        }
        row.first = std::max(row.first, bound ? bound->first : 0);
        row.last = std::min(row.last, bound ? bound->last : goal_.max_nodes);
        return row;
    }

    std::uint64_t merge(const Arrival& arrival, const Row& row, Layer& layer) const {
        const auto& source = *arrival.row;
        std::uint64_t work = 0;
        for (auto taken = arrival.move.fewest; taken <= arrival.move.most; ++taken) {
            const auto first = std::max(row.first, source.first + shift(taken));
            const auto length = std::min(row.last, source.last + shift(taken)) - first + 1;
            if (length <= 0) continue;
            const auto gain = gain_of(walk_[arrival.from], taken);
            const auto* from = &layers_[arrival.from].cells[source.cell(first - shift(taken))];
            auto* to = &layer.cells[row.cell(first)];
            for (std::int32_t k = 0; k < length; ++k) to[k] = std::max(to[k], from[k] + gain);
            work += length;
        }
        return work;
    }

    // Blanks the cells that cannot reach the goal, or gain no more than with fewer switches.
    void prune(std::uint32_t at, const Row& row, const Row* bound) {
        auto& layer = layers_[at];
        if (bound && (layer.rows.empty() || bound != last_bound_)) {
            const auto* least = &wide_.layers[at].cells[bound->offset];
            to_beat_.assign(least, least + (bound->last - bound->first + 1));
            last_bound_ = bound;
        }
        const bool budgeted = budget_ && at < walk_.size() && walk_[at].level == level_;
        for (auto nodes = row.first; nodes <= row.last; ++nodes) {
            auto& cell = layer.cells[row.cell(nodes)];
            cell = std::min(cell, goal_.gain);
            if (cell < (bound ? to_beat_[nodes - bound->first] : 0) ||
                (budgeted && !budget_->can_finish(at, row.state.unsettled, nodes, cell))) {
                cell = unreached;
            } else if (bound) {
                to_beat_[nodes - bound->first] = cell + 1;
            }
        }
    }

    void set_least_gains(std::uint32_t at, const Row& row) {
        least_.assign(row.last - row.first + 1, Corridor::closed);
        for_each_move(
            walk_, goal_, wide_.digits, at, row.state, level_, true, [&](const Move& move) {
                const auto* next = layers_[move.to].find(move.state);
                for (auto taken = move.fewest; next && taken <= move.most; ++taken) {
                    const auto first = std::max(row.first, next->first - shift(taken));
                    const auto length = std::min(row.last, next->last - shift(taken)) - first + 1;
                    if (length <= 0) continue;
                    const auto gain = gain_of(walk_[at], taken);
                    const auto* from = &layers_[move.to].cells[next->cell(first + shift(taken))];
                    auto* to = &least_[first - row.first];
                    for (std::int32_t k = 0; k < length; ++k)
                        to[k] = std::min(to[k], from[k] - gain);
                }
            });
        for (auto nodes = row.first; nodes <= row.last; ++nodes) {
            auto& cell = layers_[at].cells[row.cell(nodes)];
            const auto least = std::max(0, least_[nodes - row.first]);
            cell = cell >= least ? least : Corridor::closed;
        }
    }

    const Walk& walk_;
    const Goal& goal_;
    const Corridor& wide_;
    unsigned level_;
    const SwitchBudget* budget_;
    StepCounter& steps_;
    std::vector<Layer> layers_;
    std::vector<std::vector<Arrival>> arrivals_;
    const Row* last_bound_ = nullptr;
    std::vector<std::int32_t> to_beat_;
    std::vector<std::int32_t> least_;
};

// Makes the unsettled count the last digit of each state's code.
std::optional<Corridor> with_level_settled(const Corridor& wide, std::vector<Layer> layers,
                                           unsigned level, std::uint32_t count) {
    const SwitchCode base = count + 1;
    const auto highest = std::ranges::max(wide.digits);
    // Leaves room for the first digit, which has up to 32 bits.
    if (highest > (~SwitchCode{0} >> 32) / base) return std::nullopt;
    Corridor narrow{.layers = std::move(layers), .digits = wide.digits, .counts = wide.counts};
    for (auto& digit : narrow.digits) digit *= base;
    narrow.digits[level] = 1;
    narrow.counts.push_back(count);
    for (auto& layer : narrow.layers) {
        for (auto& row : layer.rows) {
            row.state = {.switches = row.state.switches * base + row.state.unsettled,
                         .gpus = row.state.gpus,
                         .unsettled = 0};
        }
        std::ranges::sort(layer.rows, {}, &Row::state);
    }
    return narrow;
}

}  // namespace

std::optional<Corridor> open_corridor(const Walk& walk, const Goal& goal, unsigned top_level,
                                      StepCounter& steps) {
    Corridor corridor;
    corridor.digits.resize(top_level);
    Sweep sweep(walk, goal, corridor, top_level, nullptr, steps);
    if (!sweep.forward() || !sweep.fewest()) return std::nullopt;
    corridor.layers = std::move(sweep).backward(0);
    return corridor;
}

std::optional<Corridor> settle_level(const Walk& walk, const Goal& goal, const Corridor& wide,
                                     unsigned level, StepCounter& steps) {
    std::optional<SwitchBudget> budget;
    if (goal.counts_nodes) {
        budget.emplace(walk, goal, level);
        budget->set_limit(budget->lower_bound());
    }
    // A tight budget fails fast, so it is raised until a path gets through.
    for (std::uint32_t raise = 1;; raise += (raise + 1) / 2) {
        Sweep sweep(walk, goal, wide, level, budget ? &*budget : nullptr, steps);
        if (!sweep.forward()) return std::nullopt;
        if (const auto count = sweep.fewest()) {
            return with_level_settled(wide, std::move(sweep).backward(*count), level, *count);
        }
        if (!budget || budget->limit() == budget->switches()) return std::nullopt;
        budget->set_limit(std::min(budget->switches(), budget->limit() + raise));
    }
}

}  // namespace espalier::search
