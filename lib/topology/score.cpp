// SPDX-License-Identifier: GPL-2.0-or-later
#include "topology/score.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace espalier::search {
namespace {

using Amounts = std::vector<std::int64_t>;

// Kept between calls: this runs for hundreds of switches in each placement.
Amounts& amounts_of(const auto& items, auto amount) {
    thread_local Amounts amounts;
    amounts.clear();
    for (const auto& item : items) amounts.push_back(amount(item));
    return amounts;
}

std::int64_t fewest_that_reach(std::int64_t wanted, const auto& items, auto amount) {
    if (wanted <= 0) return 0;
    auto& amounts = amounts_of(items, amount);
    if (!std::ranges::is_sorted(amounts, std::greater{}))
        std::ranges::sort(amounts, std::greater{});
    std::int64_t count = 0;
    for (; wanted > 0 && count < std::ssize(amounts); ++count) wanted -= amounts[count];
    return count;
}

std::int64_t sum_of_least(std::int64_t count, const Nodes& nodes, auto amount) {
    auto& amounts = amounts_of(nodes, amount);
    const auto last = amounts.begin() + count;
    if (!std::ranges::is_sorted(amounts)) std::nth_element(amounts.begin(), last, amounts.end());
    return std::accumulate(amounts.begin(), last, std::int64_t{0});
}

// The fewest members that reach `wanted` if they come from at most `limit` groups. The bound is
// Lagrangian: n members give at most n tolls, plus what the best groups give above the toll.
std::int64_t fewest_within(std::int64_t wanted, std::span<const SwitchId> groups, std::size_t limit,
                           auto for_each_member) {
    if (wanted <= 0 || limit >= groups.size()) return 0;
    std::int64_t largest = 0;
    for (const auto id : groups) {
        for_each_member(id, [&](std::int64_t amount) { largest = std::max(largest, amount); });
    }
    double best = 0;
    for (auto toll = largest; toll > 0; toll = toll * 4 / 5) {
        auto& above = amounts_of(groups, [&](SwitchId id) {
            std::int64_t sum = 0;
            for_each_member(id, [&](std::int64_t amount) { sum += std::max(amount, toll) - toll; });
            return sum;
        });
        const auto last = above.begin() + static_cast<std::ptrdiff_t>(limit);
        std::nth_element(above.begin(), last, above.end(), std::greater{});
        const auto rest = wanted - std::accumulate(above.begin(), last, std::int64_t{0});
        const auto bound = static_cast<double>(rest) / static_cast<double>(toll);
        if (bound <= best) break;
        best = bound;
    }
    return static_cast<std::int64_t>(std::ceil(best - 1e-9));
}

struct Counts {
    std::vector<std::uint32_t> switches;  // from the top down
    std::int64_t nodes = 0;
};

// A lower bound on the switches of each level, and on the nodes, given that the levels above have
// no more than theirs. Needs a regular subtree.
Counts fewest_switches(SwitchId top, const CandidateTree& tree, const Demand& demand) {
    Counts counts;
    std::int64_t by_parents = 0;
    for (auto level = tree.fabric()[top].children; !level.empty();) {
        const auto fewest = [&](std::int64_t wanted, std::int64_t Supply::*resource) {
            return fewest_that_reach(wanted, level,
                                     [&](SwitchId id) { return tree.supply_under(id).*resource; });
        };
        counts.switches.push_back(
            std::max({by_parents, fewest(demand.min_nodes, &Supply::nodes),
                      fewest(demand.cpus, &Supply::cpus), fewest(demand.gpus, &Supply::gpus)}));
        by_parents =
            fewest_within(demand.cpus, level, counts.switches.back(), [&](auto id, auto add) {
                const auto& children = tree.fabric()[id].children;
                for (const auto child : children) add(tree.supply_under(child).cpus);
                if (children.empty())
                    tree.for_each_optional(id, [&](auto& node) { add(node.cpus); });
            });
        std::vector<SwitchId> below;
        for (const auto id : level) {
            const auto& children = tree.fabric()[id].children;
            below.insert(below.end(), children.begin(), children.end());
        }
        level = std::move(below);
    }
    counts.nodes = by_parents;
    return counts;
}

// The fewest idle nodes in a set of exactly `count` that has the CPUs. `nodes` have the most CPUs
// first.
std::size_t fewest_idle(const Nodes& nodes, std::int64_t count, std::int64_t cpus) {
    thread_local Amounts idle;
    thread_local Amounts busy;
    idle.clear();
    busy.clear();
    for (const auto* node : nodes) (node->idle ? idle : busy).push_back(node->cpus);
    auto kept = std::min(count, std::ssize(busy));
    auto have = std::accumulate(busy.begin(), busy.begin() + kept, std::int64_t{0}) +
                std::accumulate(idle.begin(), idle.begin() + (count - kept), std::int64_t{0});
    for (; have < cpus && kept > 0 && count - kept < std::ssize(idle); --kept) {
        have += idle[count - kept] - busy[kept - 1];
    }
    return count - kept;
}

Score tie_breaks_of(SwitchId top, const CandidateTree& tree) {
    Score score;
    score.top = top;
    const auto above = tree.fabric().ancestors(top);
    score.room.reserve(above.size() + 1);
    score.room.push_back(tree.room(top));
    for (const auto id : above) score.room.push_back(tree.room(id));
    return score;
}

}  // namespace

Score score_of(const Selection& selection, SwitchId top, const CandidateTree& tree,
               const Pricing& price) {
    auto score = tie_breaks_of(top, tree);
    score.switches = selection.switches;
    score.imbalance = -selection.narrowest_leaf;
    for (const auto* node : selection.nodes) {
        score.cost += price(*node);
        score.idle_nodes += node->idle && tree.fabric()[top].level == 1 ? 1 : 0;
    }
    return score;
}

// Every part is a lower bound, given that the parts before it are met.
Score least_score(SwitchId top, const CandidateTree& tree, const Demand& demand,
                  const Pricing& price) {
    auto score = tie_breaks_of(top, tree);
    if (!tree.fabric()[top].regular || !tree.required().empty()) return score;
    auto counts = fewest_switches(top, tree, demand);
    score.switches = std::move(counts.switches);
    const auto& nodes = tree.optional_under(top);
    const auto count = std::min(
        std::ssize(nodes),
        std::max({demand.min_nodes, counts.nodes,
                  fewest_that_reach(demand.cpus, nodes, [](auto* node) { return node->cpus; }),
                  fewest_that_reach(demand.gpus, nodes, [](auto* node) { return node->gpus; })}));
    score.cost.weight = sum_of_least(count, nodes, [&](auto* node) { return price(*node).weight; });
    if (price.exclusive) {
        score.cost.spare_gpus = sum_of_least(count, nodes, [](auto* n) { return n->spare_gpus; });
        score.cost.cores = sum_of_least(count, nodes, [](auto* node) { return node->cores; });
    }
    score.cost.nodes = count;
    if (tree.has_idle_gpus(top))
        score.cost.idle_gpus = sum_of_least(count, nodes, [](auto* n) { return n->idle_gpus; });
    if (score.switches.empty()) score.idle_nodes = fewest_idle(nodes, count, demand.cpus);
    return score;
}

}  // namespace espalier::search
