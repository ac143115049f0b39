// SPDX-License-Identifier: GPL-2.0-or-later
#include "topology/solver.hpp"

#include <algorithm>
#include <tuple>

#include "topology/cover.hpp"
#include "topology/score.hpp"
#include "topology/sliced/balance.hpp"

namespace espalier {
namespace {

using namespace search;

bool is_sliced(const SolverOptions& options) {
    return !options.slices.empty();
}

// The largest count that fits. Unless slices leave gaps, that is all the nodes under some switch.
std::int64_t most_that_fit(Demand demand, const CandidateTree& tree, bool has_gaps) {
    std::int64_t most = demand.min_nodes;
    for (const auto top : tree.tops()) {
        const auto size = std::min(tree.supply_under(top).nodes, demand.max_nodes);
        if (size > most && tree.fits(top, demand)) most = size;
    }
    while (has_gaps && demand.min_nodes < most) {
        auto more = demand;
        more.min_nodes = most - (most - demand.min_nodes) / 2;
        if (tree.fits(more)) {
            demand = more;
        } else {
            most = more.min_nodes - 1;
        }
    }
    return most;
}

// Settles the size of a node range, which comes before every part of the cost.
void fix_node_count(Demand& demand, const CandidateTree& tree, Request::Count count,
                    bool has_gaps) {
    if (count == Request::Count::cheapest || demand.min_nodes == demand.max_nodes) return;
    demand.max_nodes = most_that_fit(demand, tree, has_gaps && count == Request::Count::most);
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

// Searches switch after switch for one job, in the way that its options call for.
class Search {
public:
    Search(const Demand& demand, const Pricing& price, const SolverOptions& options)
        : demand_(demand),
          price_(price),
          options_(options),
          plain_(demand, price, options),
          sliced_(demand, price, options) {}

    // May be unset if it needs more switches than `rival`.
    std::optional<Selection> best_under(SwitchId top, const CandidateTree& tree,
                                        const Selection* rival) {
        auto best = unbalanced(top, tree, rival);
        if (!best || !options_.balance || best->switches.empty()) return best;
        const auto on_fewer_nodes = [&](const CandidateTree& fewer) {
            return fewer.fits(top, demand_) ? unbalanced(top, fewer, &*best) : std::nullopt;
        };
        return balanced(*best, top, tree,
                        {.demand = demand_,
                         .price = price_,
                         .slices = options_.slices,
                         .unbalanced = on_fewer_nodes,
                         .exact = sliced_});
    }

private:
    std::optional<Selection> unbalanced(SwitchId top, const CandidateTree& tree,
                                        const Selection* rival) {
        return is_sliced(options_) ? sliced_.best_under(top, tree)
                                   : plain_.best_under(top, tree, rival);
    }

    const Demand& demand_;
    const Pricing& price_;
    const SolverOptions& options_;
    SubtreeSearch plain_;
    SliceSearch sliced_;
};

// The most promising switch first, until none is left that could do better.
std::optional<Placement> best_under_any(const std::vector<SwitchId>& tops,
                                        const CandidateTree& tree, const Demand& demand,
                                        const Pricing& price, const SolverOptions& options) {
    std::vector<Score> hopes;
    hopes.reserve(tops.size());
    for (const auto top : tops) {
        auto& hope =
            hopes.emplace_back(tops.size() > 1 ? least_score(top, tree, demand, price) : Score{});
        hope.top = top;
        if (options.balance && !hope.switches.empty())
            hope.imbalance = -demand.max_nodes / std::max(hope.switches.back(), 1U);
    }
    std::ranges::make_heap(hopes, std::greater{});
    Search search(demand, price, options);
    std::optional<Selection> best;
    Score best_score;
    bool exact = true;
    for (; !hopes.empty() && (!best || hopes.front() < best_score); hopes.pop_back()) {
        const auto top = hopes.front().top;
        std::ranges::pop_heap(hopes, std::greater{});
        auto selection = search.best_under(top, tree, best ? &*best : nullptr);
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
    StepCounter steps_to_fit(steps_to_find_any_slices);
    if (is_sliced(options)) {
        tree.also_require([&](SwitchId top, const CandidateTree& within, const Demand& demand) {
            return any_in_slices(top, within, demand, options.slices, steps_to_fit).has_value();
        });
    }
    auto demand = demand_beyond(tree.required(), request);
    if (demand.min_nodes > demand.max_nodes || !tree.fits(demand)) return std::nullopt;
    if (options.range_stays_light && request.count == Request::Count::most)
        tree.cut_to_lowest_grade(demand);
    fix_node_count(demand, tree, request.count, is_sliced(options));
    tree.cut_to_lowest_grade(demand);
    const auto tops = tree.lowest_fitting(demand);
    if (tops.empty()) return std::nullopt;  // the steps to find slices ran out
    const Pricing price{.lowest_weight = tree.lowest_weight(), .exclusive = request.exclusive};

    if (options.level_only && is_sliced(options)) {
        StepCounter steps(steps_to_find_any_slices);
        const auto nodes = any_in_slices(tops.front(), tree, demand, options.slices, steps);
        if (!nodes) return std::nullopt;
        return placement_of(*nodes, tree, tops.front(), true);
    }
    if (options.level_only) {
        auto nodes = cover(tree.optional_under(tops.front()), demand);
        if (!nodes) return std::nullopt;
        trim(*nodes, demand, Pricing{.lowest_weight = price.lowest_weight, .exclusive = false});
        return placement_of(*nodes, tree, tops.front(), true);
    }

    // Left to choose the count, balance would take every node of the leaves.
    if (options.balance && demand.min_nodes < demand.max_nodes) {
        auto unbalanced = options;
        unbalanced.balance = false;
        const auto best = best_under_any(tops, tree, demand, price, unbalanced);
        if (!best) return std::nullopt;
        demand.min_nodes = demand.max_nodes = std::ssize(best->nodes) - std::ssize(tree.required());
        auto even = best_under_any(tree.lowest_fitting(demand), tree, demand, price, options);
        if (even) even->exact &= best->exact;
        return even;
    }
    return best_under_any(tops, tree, demand, price, options);
}

}  // namespace espalier
