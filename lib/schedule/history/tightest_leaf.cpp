// SPDX-License-Identifier: GPL-2.0-or-later
#include "schedule/history/tightest_leaf.hpp"

#include <algorithm>

namespace espalier {
namespace {

struct Sums {
    std::uint32_t nodes = 0;
    std::uint32_t in_use = 0;
    std::uint64_t room = 0;
};

}  // namespace

std::span<const Candidate> on_tightest_leaf(std::span<Candidate> candidates, const Fabric& fabric,
                                            const Request& request) {
    if (candidates.empty() || !fabric.has_root() || !fabric.switches().back().regular ||
        request.cpus > 0 || (request.uses_gpus && !request.exclusive)) {
        return candidates;
    }
    const auto& first = candidates.front();
    std::vector<Sums> under(fabric.switches().size());
    for (const auto& node : candidates) {
        if (node.weight != first.weight || node.idle_gpus != first.idle_gpus ||
            (request.exclusive && node.cores != first.cores)) {
            return candidates;
        }
        auto& leaf = under[index_of(fabric.above(node.node).front())];
        ++leaf.nodes;
        leaf.in_use += node.idle ? 0 : 1;
        leaf.room += node.free_cpus;
    }
    for (std::size_t at = 0; at < under.size(); ++at) {
        for (const auto child : fabric.switches()[at].children)
            under[at].room += under[index_of(child)].room;
    }

    const auto is_tighter = [&](SwitchId one, SwitchId other) {
        const auto idle_nodes = [&](SwitchId leaf) {
            return request.min_nodes - std::min(request.min_nodes, under[index_of(leaf)].in_use);
        };
        if (idle_nodes(one) != idle_nodes(other)) return idle_nodes(one) < idle_nodes(other);
        const auto room = [&](SwitchId id) { return under[index_of(id)].room; };
        return std::ranges::lexicographical_compare(fabric.above(fabric[one].nodes.front()),
                                                    fabric.above(fabric[other].nodes.front()), {},
                                                    room, room);
    };
    std::optional<SwitchId> best;
    for (std::uint32_t at = 0; at < under.size(); ++at) {
        if (under[at].nodes >= request.min_nodes && (!best || is_tighter(SwitchId{at}, *best)))
            best = SwitchId{at};
    }
    if (!best) return candidates;
    // Both are in order.
    auto kept = candidates.begin();
    auto next = candidates.begin();
    for (const auto node : fabric[*best].nodes) {
        next = std::ranges::lower_bound(next, candidates.end(), node, {}, &Candidate::node);
        if (next != candidates.end() && next->node == node) *kept++ = *next++;
    }
    return {candidates.begin(), kept};
}

}  // namespace espalier
