// SPDX-License-Identifier: GPL-2.0-or-later
#include "topology/candidate_tree.hpp"

#include <algorithm>
#include <array>
#include <numeric>
#include <set>

#include "topology/cover.hpp"

namespace espalier::search {

namespace {

// Most CPUs and then most GPUs first; stable. Nodes come in few sizes, so counting beats comparing.
void sort_by_size(Nodes& nodes) {
    constexpr std::size_t most_counted = 4096;
    std::size_t cpus = 0;
    std::size_t gpus = 0;
    for (const auto* node : nodes) {
        cpus = std::max<std::size_t>(cpus, node->cpus);
        gpus = std::max<std::size_t>(gpus, node->gpus);
    }
    const auto bucket = [&](const Candidate* node) {
        return (cpus - node->cpus) * (gpus + 1) + (gpus - node->gpus);
    };
    if (std::max(cpus, gpus) >= most_counted || (cpus + 1) * (gpus + 1) > most_counted) {
        std::ranges::stable_sort(nodes, {}, bucket);
        return;
    }
    std::array<std::uint32_t, most_counted + 1> starts;
    const std::span used(starts.data(), (cpus + 1) * (gpus + 1) + 1);
    std::ranges::fill(used, 0);
    for (const auto* node : nodes) ++used[bucket(node) + 1];
    std::partial_sum(used.begin(), used.end(), used.begin());
    for (const auto* node : Nodes(nodes)) nodes[used[bucket(node)]++] = node;
}

}  // namespace

void CandidateTree::Load::add(const Load& other) {
    supply.nodes += other.supply.nodes;
    supply.cpus += other.supply.cpus;
    supply.gpus += other.supply.gpus;
    least_cpus = std::min(least_cpus, other.least_cpus);
    most_cpus = std::max(most_cpus, other.most_cpus);
    least_gpus = std::min(least_gpus, other.least_gpus);
    free_cpus += other.free_cpus;
    idle_gpus += other.idle_gpus;
    required += other.required;
}

CandidateTree::CandidateTree(const Fabric& fabric, std::span<const Candidate> candidates,
                             unsigned max_level, bool weights_first, bool gpus_first)
    : fabric_(&fabric),
      weights_first_(weights_first),
      gpus_first_(gpus_first),
      loads_(fabric.switches().size()) {
    // Candidates usually come in order.
    if (!candidates.empty()) by_node_.resize(index_of(candidates.back().node) + 1);
    std::set<std::uint64_t> grades;
    std::uint64_t last_grade = UINT64_MAX;
    for (const auto& node : candidates) {
        if (index_of(node.node) >= by_node_.size()) by_node_.resize(index_of(node.node) + 1);
        by_node_[index_of(node.node)] = &node;
        lowest_weight_ = std::min(lowest_weight_, node.weight);
        if (node.required) {
            required_.push_back(&node);
        } else if (grades.empty() || grade(node) != last_grade) {
            grades.insert(last_grade = grade(node));
        }
    }
    grades_.assign(grades.begin(), grades.end());
    set_max_grade(UINT64_MAX);
    for (std::uint32_t at = 0; at < loads_.size(); ++at) {
        const SwitchId id{at};
        if (fabric[id].level <= max_level && loads_[at].required == required_.size()) {
            tops_.push_back(id);
        }
    }
}

CandidateTree::Load CandidateTree::load_of(const Switch& top) const {
    Load load;
    if (top.divided) {
        for (const auto child : top.children) load.add(loads_[index_of(child)]);
        return load;
    }
    for (const auto id : top.nodes) {
        const auto* node = candidate(id);
        if (node == nullptr) continue;
        load.free_cpus += node->free_cpus;
        load.idle_gpus += node->idle_gpus;
        load.required += node->required ? 1 : 0;
        if (is_optional(*node)) {
            load.add({.supply = {.nodes = 1, .cpus = node->cpus, .gpus = node->gpus},
                      .least_cpus = node->cpus,
                      .most_cpus = node->cpus,
                      .least_gpus = node->gpus});
        }
    }
    return load;
}

void CandidateTree::set_max_grade(std::uint64_t grade) {
    max_grade_ = grade;
    listed_.assign(loads_.size(), {});
    for (std::size_t at = 0; at < loads_.size(); ++at)
        loads_[at] = load_of(fabric().switches()[at]);
}

const Nodes& CandidateTree::optional_under(SwitchId top) const {
    auto& nodes = listed_[index_of(top)];
    if (std::ssize(nodes) == supply_under(top).nodes) return nodes;
    nodes.reserve(supply_under(top).nodes);
    for_each_optional(top, [&](const Candidate& node) { nodes.push_back(&node); });
    sort_by_size(nodes);
    return nodes;
}

Supply CandidateTree::largest_supply(SwitchId top, std::int64_t max_nodes) const {
    if (supply_under(top).nodes <= max_nodes) return supply_under(top);
    Supply supply;
    for (const auto* node : std::span(optional_under(top)).first(max_nodes)) supply.add(*node);
    return supply;
}

CandidateTree CandidateTree::without(const Nodes& nodes) const {
    auto fewer = *this;
    for (const auto* node : nodes) fewer.by_node_[index_of(node->node)] = nullptr;
    fewer.set_max_grade(max_grade_);
    return fewer;
}

bool CandidateTree::fits(SwitchId top, const Demand& demand) const {
    return has_enough(top, demand) && (!further_test_ || further_test_(top, *this, demand));
}

bool CandidateTree::has_enough(SwitchId top, const Demand& demand) const {
    const auto& load = loads_[index_of(top)];
    const auto count = std::min(load.supply.nodes, demand.max_nodes);
    if (count < demand.min_nodes || load.supply.gpus < demand.gpus ||
        std::min(load.supply.cpus, count * load.most_cpus) < demand.cpus) {
        return false;
    }
    const Supply smallest{
        .nodes = count, .cpus = count * load.least_cpus, .gpus = count * load.least_gpus};
    if (smallest.meets(demand)) return true;
    const auto largest = largest_supply(top, demand.max_nodes);
    if (largest.meets(demand)) return true;
    // Nodes with fewer CPUs may have more GPUs.
    const bool only_gpus_lack = largest.nodes == demand.max_nodes && largest.cpus >= demand.cpus;
    return only_gpus_lack && cover(optional_under(top), demand).has_value();
}

// Lowest switches first. A high one is likelier to fit, but asking it may mean sorting all its
// nodes.
bool CandidateTree::fits(const Demand& demand) const {
    return std::ranges::any_of(tops_, [&](SwitchId top) { return fits(top, demand); });
}

std::vector<SwitchId> CandidateTree::lowest_fitting(const Demand& demand) const {
    std::vector<SwitchId> found;
    for (const auto top : tops_) {
        if (!found.empty() && fabric()[top].level > fabric()[found.front()].level) break;
        if (fits(top, demand)) found.push_back(top);
    }
    return found;
}

void CandidateTree::cut_to_lowest_grade(const Demand& demand) {
    if (grades_.size() < 2) return;
    const auto lowest = std::partition_point(grades_.begin(), grades_.end() - 1, [&](auto grade) {
        set_max_grade(grade);
        return !fits(demand);
    });
    if (max_grade_ != *lowest) set_max_grade(*lowest);
}

}  // namespace espalier::search
