// SPDX-License-Identifier: GPL-2.0-or-later
#include "topology/pool.hpp"

#include <algorithm>
#include <set>
#include <tuple>

#include "topology/cover.hpp"

namespace espalier::search {

Pool::Pool(const Fabric& fabric, std::span<const Candidate> candidates, unsigned max_level,
           bool weights_first)
    : fabric_(&fabric), weights_first_(weights_first), loads_(fabric.switches().size()) {
    Nodes nodes;
    for (const auto& node : candidates) nodes.push_back(&node);
    std::ranges::sort(nodes, [](const Candidate* left, const Candidate* right) {
        return std::tie(right->cpus, right->gpus, left->node) <
               std::tie(left->cpus, left->gpus, right->node);
    });

    std::set<std::uint64_t> ranks;
    for (const auto* node : nodes) {
        if (node->required) {
            required_.push_back(node);
        } else {
            ranks.insert(rank(*node));
        }
        for (const auto id : fabric.above(node->node)) {
            auto& load = loads_[index_of(id)];
            load.free_cpus += node->free_cpus;
            load.holds_required |= node->required;
            if (!node->required) load.optional.push_back(node);
        }
    }
    ranks_.assign(ranks.begin(), ranks.end());

    for (std::uint32_t at = 0; at < loads_.size(); ++at) {
        const SwitchId id{at};
        const auto held = [&](const Candidate* node) { return fabric.holds(id, node->node); };
        if (fabric[id].level <= max_level && std::ranges::all_of(required_, held)) {
            tops_.push_back(id);
        }
    }
}

Nodes Pool::optional_under(SwitchId top) const {
    auto nodes = loads_[index_of(top)].optional;
    std::erase_if(nodes, [&](const Candidate* node) { return rank(*node) > max_rank_; });
    return nodes;
}

Supply Pool::largest_supply(SwitchId top, std::int64_t max_nodes) const {
    Supply supply;
    for (const auto* node : loads_[index_of(top)].optional) {
        if (supply.nodes >= max_nodes) break;
        if (rank(*node) <= max_rank_) supply.add(*node);
    }
    return supply;
}

bool Pool::fits(SwitchId top, const Demand& demand) const {
    const auto largest = largest_supply(top, demand.max_nodes);
    if (largest.meets(demand)) return true;
    // Nodes with fewer CPUs may have more GPUs.
    const bool only_gpus_lack = largest.nodes == demand.max_nodes && largest.cpus >= demand.cpus;
    return only_gpus_lack && cover(optional_under(top), demand).has_value();
}

bool Pool::fits(const Demand& demand) const {
    return std::any_of(tops_.rbegin(), tops_.rend(),
                       [&](SwitchId top) { return fits(top, demand); });
}

std::vector<SwitchId> Pool::lowest_fitting(const Demand& demand) const {
    std::vector<SwitchId> found;
    for (const auto top : tops_) {
        if (!found.empty() && fabric()[top].level > fabric()[found.front()].level) break;
        if (fits(top, demand)) found.push_back(top);
    }
    return found;
}

void Pool::cut_to_lowest_rank(const Demand& demand) {
    if (ranks_.size() < 2) return;
    const auto lowest = std::partition_point(ranks_.begin(), ranks_.end() - 1, [&](auto rank) {
        max_rank_ = rank;
        return !fits(demand);
    });
    max_rank_ = *lowest;
}

}  // namespace espalier::search
