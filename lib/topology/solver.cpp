// SPDX-License-Identifier: GPL-2.0-or-later
#include "topology/solver.hpp"

#include <algorithm>
#include <tuple>

#include "topology/cover.hpp"
#include "topology/score.hpp"

namespace espalier {
namespace {

using namespace search;

// Settles the size of a node range, which comes before every part of the cost.
void fix_node_count(Demand& demand, const CandidateTree& tree, Request::Count count) {
    if (count == Request::Count::cheapest || demand.min_nodes == demand.max_nodes) return;
    std::int64_t most = demand.min_nodes;
    for (const auto top : tree.tops()) {
        const auto size = std::min(tree.supply_under(top).nodes, demand.max_nodes);
        if (size > most && tree.fits(top, demand)) most = size;
    }
    demand.max_nodes = most;
    if (count == Request::Count::fewest) {
        // Every count below `low` is too small.
        for (auto low = demand.min_nodes; low < demand.max_nodes;) {
            auto fewer = demand;
            fewer.max_nodes = low + (demand.max_nodes - low) / 2;
            if (tree.fits(fewer)) {
                demand = fewer;
            } else {
                low = fewer.max_nodes + 1;
            }
        }
    }
    demand.min_nodes = demand.max_nodes;
}

Placement placement_of(const Nodes& chosen, const CandidateTree& tree, SwitchId top, bool exact) {
    Placement placement{.nodes = {}, .top = top, .exact = exact};
    for (const auto* node : tree.required()) placement.nodes.push_back(node->node);
    for (const auto* node : chosen) placement.nodes.push_back(node->node);
    std::ranges::sort(placement.nodes);
    return placement;
}

// The most promising switch first, until none is left that could do better.
std::optional<Placement> best_under_any(const std::vector<SwitchId>& tops,
                                        const CandidateTree& tree, const Demand& demand,
                                        const Pricing& price, const SolverOptions& options) {
    std::vector<Score> hopes;
    hopes.reserve(tops.size());
    for (const auto top : tops) {
        hopes.push_back(
            tops.size() > 1
                ? least_score(top, tree, demand, price)
                : Score{.switches = {}, .cost = {}, .idle_nodes = 0, .room = {}, .top = top});
    }
    std::ranges::make_heap(hopes, std::greater{});
    SubtreeSearch search(tree, demand, price, options);
    std::optional<Selection> best;
    Score best_score;
    bool exact = true;
    for (; !hopes.empty() && (!best || hopes.front() < best_score); hopes.pop_back()) {
        const auto top = hopes.front().top;
        std::ranges::pop_heap(hopes, std::greater{});
        auto selection = search.best_under(top, best ? &*best : nullptr);
        if (!selection) continue;
        exact &= selection->exact;
        if (auto score = score_of(*selection, top, tree, price); !best || score < best_score) {
            best = std::move(selection);
            best_score = std::move(score);
        }
    }
    if (!best) return std::nullopt;
    return placement_of(best->nodes, tree, best_score.top, exact);
}

}  // namespace

std::optional<Placement> place(const Fabric& fabric, std::span<const Candidate> candidates,
                               const Request& request, const SolverOptions& options) {
    if (candidates.empty() || std::max(request.cpus, request.gpus) > max_gain) return std::nullopt;
    CandidateTree tree(fabric, candidates, options.max_level, options.weights_first,
                       request.uses_gpus || request.gpus > 0);
    auto demand = demand_beyond(tree.required(), request);
    if (demand.min_nodes > demand.max_nodes || !tree.fits(demand)) return std::nullopt;
    if (options.range_stays_light && request.count == Request::Count::most)
        tree.cut_to_lowest_grade(demand);
    fix_node_count(demand, tree, request.count);
    tree.cut_to_lowest_grade(demand);
    const auto tops = tree.lowest_fitting(demand);
    const Pricing price{.lowest_weight = tree.lowest_weight(), .exclusive = request.exclusive};

    if (options.level_only) {
        auto nodes = cover(tree.optional_under(tops.front()), demand);
        if (!nodes) return std::nullopt;
        trim(*nodes, demand, Pricing{.lowest_weight = price.lowest_weight, .exclusive = false});
        return placement_of(*nodes, tree, tops.front(), true);
    }

    return best_under_any(tops, tree, demand, price, options);
}

}  // namespace espalier
