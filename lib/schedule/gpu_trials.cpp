// SPDX-License-Identifier: GPL-2.0-or-later
#include "schedule/gpu_trials.hpp"

#include <algorithm>
#include <queue>

namespace espalier {
namespace {

using Node = GpuOutcome::Node;
using Counts = std::map<NodeId, std::uint32_t>;

// Unset where that cannot be told.
std::optional<std::uint64_t> total_of(std::span<const Node> nodes,
                                      std::optional<std::uint32_t> Node::*count) {
    std::uint64_t total = 0;
    for (const auto& node : nodes) {
        const auto& each = node.*count;
        if (!each) return std::nullopt;
        total += *each;
    }
    return total;
}

bool takes_all_shown(const GpuOutcome& result, const GpuDemand& demand) {
    if (total_of(result.nodes, &Node::given)) {
        return std::ranges::all_of(result.nodes,
                                   [](const Node& node) { return node.given >= node.shown; });
    }
    return demand.total == 0 || demand.wishes.size() > 1 ||
           total_of(result.nodes, &Node::shown) <= demand.total;
}

Counts as_given(std::span<const Node> nodes) {
    Counts counts;
    for (const auto& node : nodes) {
        if (!node.given) return {};
        counts[node.id] = *node.given;
    }
    return counts;
}

// Taking from the nodes that have most suits a job that needs the same of each.
Counts levelled(std::span<const Node> nodes, const GpuDemand& demand) {
    const auto shown = total_of(nodes, &Node::shown);
    if (!shown) return {};
    const auto total = total_of(nodes, &Node::given).value_or(demand.total);
    const auto step = demand.wishes.front().step;
    std::priority_queue<std::pair<std::uint32_t, NodeId>> fullest;
    for (const auto& node : nodes) fullest.emplace(node.shown.value_or(0), node.id);
    for (auto left = *shown; left > total; left -= step) {
        const auto [count, node] = fullest.top();
        if (count <= step) return {};
        fullest.pop();
        fullest.emplace(count - step, node);
    }
    Counts counts;
    for (; !fullest.empty(); fullest.pop()) counts[fullest.top().second] = fullest.top().first;
    return counts;
}

}  // namespace

Outcome run_within_gpu_shares(const GpuDemand& demand, Question question,
                              const std::function<GpuOutcome(const GpuLimits&)>& attempt) {
    // The nodes that Slurm likes best may lack the cores that their GPUs' shares do not cover. The
    // second round shows each node only the GPUs for which it has the job's average.
    for (const bool only_what_it_can_feed : {false, true}) {
        const auto first = attempt({.only_what_it_can_feed = only_what_it_can_feed});
        if (!first.outcome.fits && demand.needs_cpus_for_all_shown) continue;
        if (!first.outcome.fits || question == Question::start_when ||
            takes_all_shown(first, demand)) {
            return first.outcome;
        }
        if (demand.wishes.size() != 1) break;
        std::vector choices{as_given(first.nodes), levelled(first.nodes, demand)};
        if (choices.front() == choices.back()) choices.pop_back();
        for (const auto& counts : choices) {
            if (counts.empty()) continue;
            const auto exact = attempt({.counts = counts});
            if (exact.outcome.fits && takes_all_shown(exact, demand)) return exact.outcome;
        }
    }
    return {};
}

}  // namespace espalier
