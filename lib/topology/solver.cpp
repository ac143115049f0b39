// SPDX-License-Identifier: GPL-2.0-or-later
#include "topology/solver.hpp"

#include <algorithm>
#include <tuple>

#include "topology/cover.hpp"
#include "topology/subtree_search.hpp"

namespace espalier {
namespace {

using namespace search;

// Settles the size of a node range, which comes before every part of the cost.
void fix_node_count(Demand& demand, const Pool& pool, Request::Count count) {
    if (count == Request::Count::cheapest || demand.min_nodes == demand.max_nodes) return;
    std::int64_t most = demand.min_nodes;
    for (const auto top : pool.tops()) {
        const auto size = pool.largest_supply(top, demand.max_nodes).nodes;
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

// Orders the selections under different switches of one level.
auto rank_of(const Selection& selection, SwitchId top, const Pool& pool, const Pricing& price) {
    Cost cost;
    std::size_t idle_nodes = 0;
    for (const auto* node : selection.nodes) {
        cost += price(*node);
        idle_nodes += node->idle ? 1 : 0;
    }
    // Best fit: the job goes where least is free, so that large free subtrees stay whole.
    std::vector<std::uint64_t> free_cpus{pool.free_cpus(top)};
    for (const auto id : pool.fabric().ancestors(top)) free_cpus.push_back(pool.free_cpus(id));
    return std::tuple(selection.switches, cost, idle_nodes, std::move(free_cpus));
}

Placement placement_of(const Nodes& chosen, const Pool& pool, SwitchId top, bool exact) {
    Placement placement{{}, top, exact};
    for (const auto* node : pool.required()) placement.nodes.push_back(node->node);
    for (const auto* node : chosen) placement.nodes.push_back(node->node);
    std::ranges::sort(placement.nodes);
    return placement;
}

}  // namespace

std::optional<Placement> place(const Fabric& fabric, std::span<const Candidate> candidates,
                               const Request& request, const SolverOptions& options) {
    if (candidates.empty() || std::max(request.cpus, request.gpus) > max_gain) return std::nullopt;
    Pool pool(fabric, candidates, options.max_level, options.weights_first);
    auto demand = demand_beyond(pool.required(), request);
    if (demand.min_nodes > demand.max_nodes || !pool.fits(demand)) return std::nullopt;
    fix_node_count(demand, pool, request.count);
    pool.cut_to_lowest_rank(demand);
    const auto tops = pool.lowest_fitting(demand);
    const Pricing price{std::ranges::min(candidates, {}, &Candidate::weight).weight,
                        request.exclusive};

    if (options.level_only) {
        auto nodes = cover(pool.optional_under(tops.front()), demand);
        if (!nodes) return std::nullopt;
        trim(*nodes, demand, Pricing{price.lowest_weight, false});
        return placement_of(*nodes, pool, tops.front(), true);
    }

    SubtreeSearch search(pool, demand, price, options);
    std::optional<Selection> best;
    SwitchId best_top{};
    bool exact = true;
    for (const auto top : tops) {
        auto selection = search.best_under(top, best ? &*best : nullptr);
        if (!selection) continue;
        exact &= selection->exact;
        if (!best ||
            rank_of(*selection, top, pool, price) < rank_of(*best, best_top, pool, price)) {
            best = std::move(selection);
            best_top = top;
        }
    }
    if (!best) return std::nullopt;
    return placement_of(best->nodes, pool, best_top, exact);
}

}  // namespace espalier
