// SPDX-License-Identifier: GPL-2.0-or-later
#include "topology/rank.hpp"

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

// Each count, given that the one above it is met. Needs a regular subtree.
Counts fewest_switches(SwitchId top, const Pool& pool, const Demand& demand) {
    Counts counts;
    std::int64_t by_parents = 0;
    for (auto level = pool.fabric()[top].children; !level.empty();) {
        const auto fewest = [&](std::int64_t wanted, std::int64_t Supply::*resource) {
            return fewest_that_reach(wanted, level,
                                     [&](SwitchId id) { return pool.supply_under(id).*resource; });
        };
        counts.switches.push_back(
            std::max({by_parents, fewest(demand.min_nodes, &Supply::nodes),
                      fewest(demand.cpus, &Supply::cpus), fewest(demand.gpus, &Supply::gpus)}));
        by_parents =
            fewest_within(demand.cpus, level, counts.switches.back(), [&](auto id, auto add) {
                const auto& children = pool.fabric()[id].children;
                for (const auto child : children) add(pool.supply_under(child).cpus);
                if (children.empty())
                    pool.for_each_optional(id, [&](auto& node) { add(node.cpus); });
            });
        std::vector<SwitchId> below;
        for (const auto id : level) {
            const auto& children = pool.fabric()[id].children;
            below.insert(below.end(), children.begin(), children.end());
        }
        level = std::move(below);
    }
    counts.nodes = by_parents;
    return counts;
}

// Among exactly `count` nodes that have the CPUs. `nodes` have the most CPUs first.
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

Rank surroundings_of(SwitchId top, const Pool& pool) {
    Rank rank;
    rank.top = top;
    const auto above = pool.fabric().ancestors(top);
    rank.free_cpus.reserve(above.size() + 1);
    rank.free_cpus.push_back(pool.free_cpus(top));
    for (const auto id : above) rank.free_cpus.push_back(pool.free_cpus(id));
    return rank;
}

}  // namespace

Rank rank_of(const Selection& selection, SwitchId top, const Pool& pool, const Pricing& price) {
    auto rank = surroundings_of(top, pool);
    rank.switches = selection.switches;
    for (const auto* node : selection.nodes) {
        rank.cost += price(*node);
        rank.idle_nodes += node->idle && pool.fabric()[top].level == 1 ? 1 : 0;
    }
    return rank;
}

// Every part is a lower bound, given that the parts before it are met.
Rank least_rank(SwitchId top, const Pool& pool, const Demand& demand, const Pricing& price) {
    auto rank = surroundings_of(top, pool);
    if (!pool.fabric()[top].regular || !pool.required().empty()) return rank;
    auto counts = fewest_switches(top, pool, demand);
    rank.switches = std::move(counts.switches);
    const auto& nodes = pool.optional_under(top);
    const auto count = std::min(
        std::ssize(nodes),
        std::max({demand.min_nodes, counts.nodes,
                  fewest_that_reach(demand.cpus, nodes, [](auto* node) { return node->cpus; }),
                  fewest_that_reach(demand.gpus, nodes, [](auto* node) { return node->gpus; })}));
    rank.cost.weight = sum_of_least(count, nodes, [&](auto* node) { return price(*node).weight; });
    if (price.exclusive) {
        rank.cost.spare_gpus = sum_of_least(count, nodes, [](auto* n) { return n->spare_gpus; });
        rank.cost.cores = sum_of_least(count, nodes, [](auto* node) { return node->cores; });
    }
    rank.cost.nodes = count;
    if (rank.switches.empty()) rank.idle_nodes = fewest_idle(nodes, count, demand.cpus);
    return rank;
}

}  // namespace espalier::search
