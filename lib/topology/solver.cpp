// SPDX-License-Identifier: GPL-2.0-or-later
#include "topology/solver.hpp"

#include <algorithm>
#include <tuple>

#include "topology/cover.hpp"
#include "topology/rank.hpp"

namespace espalier {
namespace {

using namespace search;

// Settles the size of a node range, which comes before every part of the cost.
void fix_node_count(Demand& demand, const Pool& pool, Request::Count count) {
    if (count == Request::Count::cheapest || demand.min_nodes == demand.max_nodes) return;
    std::int64_t most = demand.min_nodes;
    for (const auto top : pool.tops()) {
        const auto size = std::min(pool.supply_under(top).nodes, demand.max_nodes);
        if (size > most && pool.fits(top, demand)) most = size;
    }
    demand.max_nodes = most;
    if (count == Request::Count::fewest) {
        // Every count below `low` is too small.
        for (auto low = demand.min_nodes; low < demand.max_nodes;) {
            auto fewer = demand;
            fewer.max_nodes = low + (demand.max_nodes - low) / 2;
            if (pool.fits(fewer)) {
                demand = fewer;
            } else {
                low = fewer.max_nodes + 1;
            }
        }
    }
    demand.min_nodes = demand.max_nodes;
}

Placement placement_of(const Nodes& chosen, const Pool& pool, SwitchId top, bool exact) {
    Placement placement{{}, top, exact};
    for (const auto* node : pool.required()) placement.nodes.push_back(node->node);
    for (const auto* node : chosen) placement.nodes.push_back(node->node);
    std::ranges::sort(placement.nodes);
    return placement;
}

// The most promising switch first, until none is left that could do better.
std::optional<Placement> best_under_any(const std::vector<SwitchId>& tops, const Pool& pool,
                                        const Demand& demand, const Pricing& price,
                                        const SolverOptions& options) {
    std::vector<Rank> hopes;
    hopes.reserve(tops.size());
    for (const auto top : tops) {
        hopes.push_back(tops.size() > 1 ? least_rank(top, pool, demand, price)
                                        : Rank{{}, {}, 0, {}, top});
    }
    std::ranges::make_heap(hopes, std::greater{});
    SubtreeSearch search(pool, demand, price, options);
    std::optional<Selection> best;
    Rank best_rank;
    bool exact = true;
    for (; !hopes.empty() && (!best || hopes.front() < best_rank); hopes.pop_back()) {
        const auto top = hopes.front().top;
        std::ranges::pop_heap(hopes, std::greater{});
        auto selection = search.best_under(top, best ? &*best : nullptr);
        if (!selection) continue;
        exact &= selection->exact;
        if (auto rank = rank_of(*selection, top, pool, price); !best || rank < best_rank) {
            best = std::move(selection);
            best_rank = std::move(rank);
        }
    }
    if (!best) return std::nullopt;
    return placement_of(best->nodes, pool, best_rank.top, exact);
}

}  // namespace

std::optional<Placement> place(const Fabric& fabric, std::span<const Candidate> candidates,
                               const Request& request, const SolverOptions& options) {
    if (candidates.empty() || std::max(request.cpus, request.gpus) > max_gain) return std::nullopt;
    Pool pool(fabric, candidates, options.max_level, options.weights_first);
    auto demand = demand_beyond(pool.required(), request);
    if (demand.min_nodes > demand.max_nodes || !pool.fits(demand)) return std::nullopt;
    if (options.range_stays_light && request.count == Request::Count::most)
        pool.cut_to_lowest_rank(demand);
    fix_node_count(demand, pool, request.count);
    pool.cut_to_lowest_rank(demand);
    const auto tops = pool.lowest_fitting(demand);
    const Pricing price{pool.lowest_weight(), request.exclusive};

    if (options.level_only) {
        auto nodes = cover(pool.optional_under(tops.front()), demand);
        if (!nodes) return std::nullopt;
        trim(*nodes, demand, Pricing{price.lowest_weight, false});
        return placement_of(*nodes, pool, tops.front(), true);
    }

    return best_under_any(tops, pool, demand, price, options);
}

}  // namespace espalier
