// SPDX-License-Identifier: GPL-2.0-or-later
#include "topology/fabric.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

namespace espalier {
namespace {

template <typename T>
void sort_unique(std::vector<T>& values) {
    std::ranges::sort(values);
    values.erase(std::unique(values.begin(), values.end()), values.end());
}

// Each spec's level, found from the leaves up.
tl::expected<std::vector<unsigned>, std::string> levels_of(std::span<const SwitchSpec> specs) {
    std::vector<std::vector<std::size_t>> parents(specs.size());
    std::vector<std::size_t> unresolved(specs.size());
    std::vector<std::size_t> ready;
    for (std::size_t at = 0; at < specs.size(); ++at) {
        for (const auto child : specs[at].children) {
            if (child >= specs.size()) {
                return tl::unexpected(
                    fmt::format("switch {} lists a switch that is not defined", specs[at].name));
            }
            parents[child].push_back(at);
        }
        unresolved[at] = specs[at].children.size();
        if (unresolved[at] == 0) ready.push_back(at);
    }
    std::vector<unsigned> levels(specs.size(), 1);
    while (!ready.empty()) {
        const auto child = ready.back();
        ready.pop_back();
        for (const auto parent : parents[child]) {
            levels[parent] = std::max(levels[parent], levels[child] + 1);
            if (--unresolved[parent] == 0) ready.push_back(parent);
        }
    }
    for (std::size_t at = 0; at < specs.size(); ++at) {
        if (unresolved[at] == 0) continue;
        return tl::unexpected(
            fmt::format("switch {} is in or above a cycle; list each link at its upper end only",
                        specs[at].name));
    }
    return levels;
}

void set_regularity(Switch& parent, const Fabric& fabric) {
    if (parent.children.empty()) return;
    std::size_t nodes = 0;
    for (const auto id : parent.children) {
        nodes += fabric[id].nodes.size();
        parent.regular &= fabric[id].regular && fabric[id].level + 1 == parent.level;
    }
    parent.divided = nodes == parent.nodes.size();
    parent.regular &= parent.divided;
}

}  // namespace

tl::expected<Fabric, std::string> Fabric::build(std::span<const SwitchSpec> specs) {
    const auto levels = levels_of(specs);
    if (!levels) return tl::unexpected(levels.error());
    std::vector<std::pair<unsigned, std::size_t>> order;
    for (std::size_t at = 0; at < specs.size(); ++at) order.emplace_back((*levels)[at], at);
    std::ranges::sort(order);

    Fabric fabric;
    std::vector<std::optional<SwitchId>> id_of(specs.size());  // unset: it has no nodes
    std::map<std::pair<unsigned, std::vector<NodeId>>, SwitchId> known;
    for (const auto& [level, at] : order) {
        Switch next{
            .name = specs[at].name, .level = level, .nodes = specs[at].nodes, .children = {}};
        for (const auto child : specs[at].children) {
            if (const auto id = id_of[child]) next.children.push_back(*id);
        }
        sort_unique(next.children);
        for (const auto child : next.children) {
            const auto& below = fabric[child].nodes;
            next.nodes.insert(next.nodes.end(), below.begin(), below.end());
        }
        sort_unique(next.nodes);
        if (next.nodes.empty()) continue;

        const SwitchId fresh{static_cast<std::uint32_t>(fabric.switches_.size())};
        const auto id = known.try_emplace({level, next.nodes}, fresh).first->second;
        id_of[at] = id;
        if (id == fresh) {
            fabric.switches_.push_back(std::move(next));
        } else {
            auto& children = fabric.switches_[index_of(id)].children;
            children.insert(children.end(), next.children.begin(), next.children.end());
            sort_unique(children);
        }
    }

    fabric.parents_.resize(fabric.switches_.size());
    for (std::uint32_t at = 0; at < fabric.switches_.size(); ++at) {
        auto& each = fabric.switches_[at];
        set_regularity(each, fabric);
        fabric.above_.resize(std::max(fabric.above_.size(), index_of(each.nodes.back()) + 1));
        for (const auto node : each.nodes) fabric.above_[index_of(node)].push_back(SwitchId{at});
        for (const auto child : each.children) {
            fabric.parents_[index_of(child)].push_back(SwitchId{at});
        }
    }
    const std::size_t cabled =
        std::ranges::count_if(fabric.above_, [](const auto& above) { return !above.empty(); });
    fabric.has_root_ = std::ranges::any_of(
        fabric.switches_, [&](const Switch& each) { return each.nodes.size() == cabled; });
    return fabric;
}

std::span<const SwitchId> Fabric::above(NodeId node) const {
    if (index_of(node) >= above_.size()) return {};
    return above_[index_of(node)];
}

bool Fabric::holds(SwitchId top, NodeId node) const {
    return std::ranges::binary_search(above(node), top);
}

std::vector<SwitchId> Fabric::ancestors(SwitchId top) const {
    std::vector<SwitchId> found = parents_[index_of(top)];
    for (std::size_t at = 0; at < found.size(); ++at) {
        for (const auto parent : parents_[index_of(found[at])]) {
            if (std::ranges::find(found, parent) == found.end()) found.push_back(parent);
        }
    }
    std::ranges::sort(found);
    return found;
}

std::optional<Footprint> Fabric::footprint(std::span<const NodeId> nodes) const {
    if (nodes.empty()) return std::nullopt;
    for (const auto top : above(nodes.front())) {
        if (std::ranges::all_of(nodes, [&](NodeId node) { return holds(top, node); })) {
            return Footprint{.top = top,
                             .level = (*this)[top].level,
                             .leaves = leaves_needed(nodes),
                             .nodes = nodes.size()};
        }
    }
    return std::nullopt;
}

// A node on several leaves counts for the one that holds most of the set.
std::size_t Fabric::leaves_needed(std::span<const NodeId> nodes) const {
    std::map<SwitchId, std::size_t> held;
    for (const auto node : nodes) {
        for (const auto leaf : above(node)) {
            if ((*this)[leaf].level == 1) ++held[leaf];
        }
    }
    const auto held_by = [&](SwitchId id) { return (*this)[id].level == 1 ? held[id] : 0; };
    std::set<SwitchId> used;
    for (const auto node : nodes) used.insert(std::ranges::max(above(node), {}, held_by));
    return used.size();
}

}  // namespace espalier
