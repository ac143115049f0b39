// SPDX-License-Identifier: GPL-2.0-or-later
#include "topology/subtree_search.hpp"

#include <algorithm>
#include <numeric>

#include "topology/cover.hpp"
#include "topology/node_search.hpp"
#include "topology/switch_search.hpp"

namespace espalier::search {
namespace {

// Whether any `count` of the nodes have `wanted` of a resource between them.
bool implied(const Nodes& nodes, std::uint32_t Candidate::*resource, std::int64_t wanted,
             std::int64_t count) {
    if (wanted <= 0) return true;
    std::vector<std::int64_t> amounts;
    for (const auto* node : nodes) amounts.push_back(node->*resource);
    const auto last = amounts.begin() + std::min(count, std::ssize(amounts));
    std::nth_element(amounts.begin(), last, amounts.end());
    return std::accumulate(amounts.begin(), last, std::int64_t{0}) >= wanted;
}

// The simplest goal for a demand. A resource of which any min_nodes of these nodes have enough is
// left out, and the nodes are not counted yet.
Goal goal_for(const Nodes& nodes, const Demand& demand) {
    const bool cpus = !implied(nodes, &Candidate::cpus, demand.cpus, demand.min_nodes);
    const bool gpus = !implied(nodes, &Candidate::gpus, demand.gpus, demand.min_nodes);
    const auto gain = [](std::int64_t amount) { return static_cast<std::int32_t>(amount); };
    if (cpus) {
        return {.resource = Goal::Resource::cpus,
                .gain = gain(demand.cpus),
                .gpus = gpus ? static_cast<std::uint32_t>(demand.gpus) : 0};
    }
    if (gpus) return {.resource = Goal::Resource::gpus, .gain = gain(demand.gpus)};
    return {.resource = Goal::Resource::nodes, .gain = gain(demand.min_nodes)};
}

// The switches that `nodes` use on each level, as far as the walk tells them apart.
std::vector<std::uint32_t> switches_used(const Walk& walk, unsigned top_level, Nodes nodes) {
    std::ranges::sort(nodes);
    std::vector<std::uint32_t> used(top_level - 1);
    auto next_used_run = walk.size();
    for (auto at = walk.size(); at-- > 0;) {
        const auto& junction = walk[at];
        const auto chosen = [&](auto* node) { return std::ranges::binary_search(nodes, node); };
        if (std::ranges::any_of(junction.nodes, chosen)) next_used_run = at;
        if (!junction.is_run() &&
            (next_used_run < junction.end || junction.skip_to == Junction::must_enter)) {
            ++used[top_level - 1 - junction.level];
        }
    }
    return used;
}

bool needs_more(const std::vector<std::uint32_t>& counts, const Selection* rival) {
    return rival && std::lexicographical_compare(rival->switches.begin(),
                                                 rival->switches.begin() + std::ssize(counts),
                                                 counts.begin(), counts.end());
}

}  // namespace

SubtreeSearch::SubtreeSearch(const Demand& demand, const Pricing& price,
                             const SolverOptions& options)
    : demand_(demand),
      price_(price),
      plain_steps_per_cell_(options.plain_steps_per_cell),
      steps_(options.max_steps),
      last_resort_(options.max_steps * SolverOptions::single_demand_factor) {}

std::optional<Selection> SubtreeSearch::best_under(SwitchId top, const CandidateTree& tree,
                                                   const Selection* rival) {
    const auto& nodes = tree.optional_under(top);
    auto goal = goal_for(nodes, demand_);
    // The best set for part of the demand often meets the rest too, and is much quicker to find.
    std::vector<Goal> parts;
    if (goal.gpus > 0) {
        parts.push_back(
            {.resource = Goal::Resource::gpus, .gain = static_cast<std::int32_t>(goal.gpus)});
        parts.push_back({.resource = Goal::Resource::cpus, .gain = goal.gain});
    }
    if (goal.resource == Goal::Resource::nodes || demand_.min_nodes < demand_.max_nodes) {
        parts.push_back(goal);
    }
    for (const auto& part : parts) {
        auto selection = search(top, tree, part, rival);
        if (!selection || supply_of(selection->nodes).meets(demand_)) return selection;
    }
    goal.counts_nodes = true;
    goal.min_nodes = static_cast<std::int32_t>(demand_.min_nodes);
    goal.max_nodes = static_cast<std::int32_t>(std::min(demand_.max_nodes, std::ssize(nodes)));
    return search(top, tree, goal, rival);
}

std::optional<Selection> SubtreeSearch::search(SwitchId top, const CandidateTree& tree,
                                               const Goal& goal, const Selection* rival) {
    const auto top_level = tree.fabric()[top].level;
    const auto walk = walk_below(top, tree, goal, price_);
    auto& switch_steps = goal.gpus == 0 ? last_resort_ : steps_;

    auto corridor = open_corridor(walk, goal, top_level, switch_steps);
    bool exact = corridor.has_value();
    for (auto level = top_level - 1; exact && corridor && level > 0; --level) {
        auto narrower = settle_level(walk, goal, *corridor, level, switch_steps);
        exact = narrower.has_value();
        if (narrower) corridor = std::move(narrower);
        if (needs_more(corridor->counts, rival)) return std::nullopt;
    }
    if (exact && corridor) {
        const auto takes = cheapest_path(
            walk, goal, *corridor, goal.single() ? last_resort_ : steps_, plain_steps_per_cell_);
        if (takes)
            return Selection{.nodes = tightest_nodes(walk, goal, *takes),
                             .switches = corridor->counts,
                             .exact = true};
    }

    // Past a bound: keep the levels that are settled, and be greedy for the rest.
    auto nodes = corridor ? tightest_nodes(walk, goal, any_path(walk, goal, *corridor)) : Nodes{};
    if (!supply_of(nodes).meets(demand_)) {
        std::ranges::stable_sort(nodes, std::greater{}, &Candidate::cpus);
        auto fitting = cover(nodes, demand_);
        if (!fitting) fitting = cover(tree.optional_under(top), demand_);
        if (!fitting) return std::nullopt;
        nodes = std::move(*fitting);
    }
    trim(nodes, demand_, price_);
    auto switches = switches_used(walk, top_level, nodes);
    return Selection{.nodes = std::move(nodes), .switches = std::move(switches), .exact = false};
}

}  // namespace espalier::search
