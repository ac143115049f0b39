// SPDX-License-Identifier: GPL-2.0-or-later
#include "topology/sliced/slice_search.hpp"

#include "topology/sliced/lineup.hpp"

namespace espalier::search {
namespace {

// For a demand in nodes alone. With the usual bound that makes a tenth of a second or so.
constexpr std::uint64_t count_alone_factor = 5;

Demand without(std::int64_t Demand::*resource, Demand demand) {
    demand.*resource = 0;
    return demand;
}

}  // namespace

std::optional<Nodes> any_in_slices(SwitchId top, const CandidateTree& tree, const Demand& demand,
                                   const Slices& slices, StepCounter& steps) {
    const auto branches = branches_below(top, tree, slices);
    const auto whole = with_required(demand, tree);
    auto nodes = quick_set(branches, whole, {});
    if (!nodes && whole.cpus > 0 && whole.gpus > 0 &&
        quick_set(branches, without(&Demand::cpus, whole), {}) &&
        quick_set(branches, without(&Demand::gpus, whole), {})) {
        nodes = cheapest_set(branches, tree, {.demand = whole, .price = {}}, steps).nodes;
    }
    if (!nodes) return std::nullopt;
    return without_required(std::move(*nodes));
}

SliceSearch::SliceSearch(const Demand& demand, const Pricing& price, const SolverOptions& options)
    : demand_(demand),
      price_(price),
      slices_(options.slices),
      steps_(options.max_steps),
      last_resort_(options.max_steps * count_alone_factor) {}

// The best set for the count alone often has the CPUs and GPUs too, and is much quicker to find.
Found SliceSearch::cheapest_in(const Branches& branches, const CandidateTree& tree,
                               std::int64_t least_on_leaf) {
    const auto whole = with_required(demand_, tree);
    CountGoal goal{.demand = without(&Demand::cpus, without(&Demand::gpus, whole)),
                   .price = price_,
                   .least_on_leaf = least_on_leaf};
    // Balancing searches many times over, and mostly has a quicker way.
    auto found = cheapest_set(branches, tree, goal, least_on_leaf > 1 ? steps_ : last_resort_);
    if (!found.nodes || supply_of(*found.nodes).meets(whole)) return found;
    goal.demand = whole;
    return cheapest_set(branches, tree, goal, steps_);
}

std::optional<Selection> SliceSearch::best_under(SwitchId top, const CandidateTree& tree) {
    const auto branches = branches_below(top, tree, slices_);
    auto [nodes, is_complete] = cheapest_in(branches, tree, 1);
    if (!nodes) nodes = quick_set_on_few_switches(branches, with_required(demand_, tree), price_);
    if (!nodes) {
        nodes = any_in_slices(top, tree, demand_, slices_, steps_to_fit_);
        if (!nodes) return std::nullopt;
        nodes->insert(nodes->end(), tree.required().begin(), tree.required().end());
    }
    return Selection{.nodes = without_required(*nodes),
                     .switches = switches_used(branches, counts_in(branches, *nodes)),
                     .exact = is_complete};
}

}  // namespace espalier::search
