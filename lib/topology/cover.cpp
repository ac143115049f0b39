// SPDX-License-Identifier: GPL-2.0-or-later
#include "topology/cover.hpp"

#include <algorithm>
#include <iterator>
#include <map>

namespace espalier::search {
namespace {

// Reached only by resources counted in hundreds on each node, such as shares of a GPU.
constexpr std::size_t max_table_cells = 400'000'000;

// The `count` best nodes when a GPU is worth `gpu_price` CPUs, in address order.
Nodes best_at_price(Nodes nodes, std::size_t count, double gpu_price) {
    std::ranges::stable_sort(nodes, std::greater{}, [&](const Candidate* node) {
        return node->cpus + gpu_price * node->gpus;
    });
    nodes.resize(count);
    std::ranges::sort(nodes);
    return nodes;
}

Nodes without(const Nodes& nodes, const Nodes& others) {
    Nodes rest;
    std::ranges::set_difference(nodes, others, std::back_inserter(rest));
    return rest;
}

// `count` nodes with just enough GPUs and nearly the most CPUs. It finds the price of a GPU at
// which the best nodes begin to have enough, and swaps nodes one by one across that price.
Nodes trade_cpus_for_gpus(const Nodes& nodes, std::size_t count, std::int64_t gpus) {
    double too_low = 0;
    double enough = nodes.front()->cpus + 1.0;
    while (enough - too_low > 1e-9 * (1 + enough)) {
        const double price = (too_low + enough) / 2;
        (supply_of(best_at_price(nodes, count, price)).gpus >= gpus ? enough : too_low) = price;
    }
    auto chosen = best_at_price(nodes, count, too_low);
    const auto richer = best_at_price(nodes, count, enough);
    const auto leaving = without(chosen, richer);
    const auto joining = without(richer, chosen);
    auto have = supply_of(chosen).gpus;
    std::size_t swaps = 0;
    for (; have < gpus && swaps < joining.size(); ++swaps) {
        have += std::int64_t{joining[swaps]->gpus} - leaving[swaps]->gpus;
    }
    chosen = without(chosen, {leaving.begin(), leaving.begin() + swaps});
    chosen.insert(chosen.end(), joining.begin(), joining.begin() + swaps);
    std::ranges::sort(chosen);
    return chosen;
}

// Exactly `count` of `nodes` with at least `gpus` GPUs and the most CPUs, or none.
Nodes most_cpus(const Nodes& nodes, std::size_t count, std::size_t gpus) {
    const auto width = gpus + 1;
    const auto cells = (count + 1) * width;
    if (cells > max_table_cells / 64 || cells * nodes.size() > max_table_cells) return {};
    std::vector<std::int64_t> best(cells, -1);  // by node count and GPUs at least
    std::vector<bool> taken(cells * nodes.size());
    best[0] = 0;
    const auto before = [&](std::size_t cell, const Candidate& node) {
        return cell - width - std::min<std::size_t>(cell % width, node.gpus);
    };
    for (std::size_t at = 0; at < nodes.size(); ++at) {
        for (auto cell = cells - 1; cell >= width; --cell) {
            const auto from = best[before(cell, *nodes[at])];
            if (from < 0 || from + nodes[at]->cpus <= best[cell]) continue;
            best[cell] = from + nodes[at]->cpus;
            taken[at * cells + cell] = true;
        }
    }
    Nodes chosen;
    auto cell = cells - 1;
    for (auto at = nodes.size(); at-- > 0;) {
        if (!taken[at * cells + cell]) continue;
        chosen.push_back(nodes[at]);
        cell = before(cell, *nodes[at]);
    }
    return chosen;
}

// The exact optimum, which is close to `near`. With at most D GPUs on a node, any 2D swaps include
// some that leave the GPU total unchanged, and those cannot improve on `near`. So only 2D nodes of
// each GPU count are in doubt either way.
Nodes best_near(const Nodes& nodes, const Nodes& near, std::int64_t gpus) {
    std::map<std::uint32_t, Nodes> by_gpus;
    std::map<std::uint32_t, std::size_t> used;
    for (const auto* node : nodes) by_gpus[node->gpus].push_back(node);
    for (const auto* node : near) ++used[node->gpus];
    const std::size_t reach = 2 * std::size_t{by_gpus.rbegin()->first};
    Nodes settled;
    Nodes in_doubt;
    for (const auto& [kind, members] : by_gpus) {
        const auto first = members.begin() + (used[kind] - std::min(used[kind], reach));
        const auto last = members.begin() + std::min(members.size(), used[kind] + reach);
        settled.insert(settled.end(), members.begin(), first);
        in_doubt.insert(in_doubt.end(), first, last);
    }
    const auto missing = std::max<std::int64_t>(0, gpus - supply_of(settled).gpus);
    const auto rest = most_cpus(in_doubt, near.size() - settled.size(), missing);
    settled.insert(settled.end(), rest.begin(), rest.end());
    return settled;
}

}  // namespace

std::optional<Nodes> cover(const Nodes& nodes, const Demand& demand) {
    const auto count = std::min<std::size_t>(nodes.size(), demand.max_nodes);
    Nodes chosen(nodes.begin(), nodes.begin() + count);
    const auto largest = supply_of(chosen);
    if (largest.meets(demand)) return chosen;
    if (count == 0 || largest.nodes < demand.min_nodes || largest.cpus < demand.cpus) {
        return std::nullopt;
    }
    const auto richest = best_at_price(nodes, count, nodes.front()->cpus + 1.0);
    if (supply_of(richest).meets(demand)) return richest;
    if (supply_of(richest).gpus < demand.gpus) return std::nullopt;

    chosen = trade_cpus_for_gpus(nodes, count, demand.gpus);
    if (supply_of(chosen).meets(demand)) return chosen;
    // The set before the last swap had at least the CPUs of any set with enough GPUs, and one swap
    // costs no more than the largest node. So if the gap is wider, no set will do.
    if (supply_of(chosen).cpus + nodes.front()->cpus < demand.cpus) return std::nullopt;
    chosen = best_near(nodes, chosen, demand.gpus);
    if (supply_of(chosen).meets(demand)) return chosen;
    return std::nullopt;
}

void trim(Nodes& nodes, const Demand& demand, const Pricing& price) {
    std::ranges::stable_sort(nodes, [&](const Candidate* left, const Candidate* right) {
        return std::pair(price(*left), right->cpus) > std::pair(price(*right), left->cpus);
    });
    auto supply = supply_of(nodes);
    Nodes kept;
    for (const auto* node : nodes) {
        supply.add(*node, -1);
        if (supply.meets(demand)) continue;
        supply.add(*node);
        kept.push_back(node);
    }
    nodes = std::move(kept);
}

}  // namespace espalier::search
