// SPDX-License-Identifier: GPL-2.0-or-later
#include "topology/sliced/lineup.hpp"

#include <algorithm>
#include <numeric>
#include <tuple>

namespace espalier::search {
namespace {

using Resource = std::uint32_t Candidate::*;

// A branch's nodes in the order in which to take them. It may give any multiple of its unit from
// `least` on, and no other set of that size has more of the resource than so many from the front.
struct Lineup {
    Nodes nodes;
    std::int64_t least = 0;
};

class LineupMaker {
public:
    LineupMaker(const Branches& branches, Resource resource, const Pricing& price)
        : branches_(branches), resource_(resource), price_(price) {}

    // Unset if the branch cannot give what it must.
    std::optional<Lineup> of(const Branch& branch) const {
        auto lineup = branch.children.empty() ? of_leaf(branch) : of_children(branch);
        if (!lineup) return std::nullopt;
        lineup->least = rounded_up(lineup->least, branch.unit);
        lineup->nodes.resize(std::ssize(lineup->nodes) / branch.unit * branch.unit);
        if (lineup->least > std::ssize(lineup->nodes)) return std::nullopt;
        return lineup;
    }

private:
    std::int64_t amount_in(const Candidate& node) const {
        return resource_ != nullptr ? node.*resource_ : 0;
    }

    std::optional<Lineup> of_leaf(const Branch& leaf) const {
        Lineup lineup{.nodes = leaf.nodes, .least = leaf.least};
        const auto rank = [&](const Candidate* node) {
            return std::tuple(!node->required, -amount_in(*node), price_(*node));
        };
        if (!std::ranges::is_sorted(lineup.nodes, {}, rank))
            std::ranges::stable_sort(lineup.nodes, {}, rank);
        return lineup;
    }

    // No unit of a child's lineup is better than the one before, so sorting keeps their order.
    std::optional<Lineup> of_children(const Branch& parent) const {
        const auto unit = branches_[parent.children.front()].unit;
        Lineup lineup;
        Nodes rest;
        for (const auto child : parent.children) {
            const auto own = of(branches_[child]);
            if (!own) return std::nullopt;
            const auto split = own->nodes.begin() + own->least;
            lineup.nodes.insert(lineup.nodes.end(), own->nodes.begin(), split);
            rest.insert(rest.end(), split, own->nodes.end());
        }
        lineup.least = std::ssize(lineup.nodes);
        std::vector<std::tuple<std::int64_t, Cost, std::int64_t>> units;  // lack, price and start
        units.reserve(rest.size() / unit);
        for (std::int64_t first = 0; first < std::ssize(rest); first += unit) {
            auto& [lack, cost, start] = units.emplace_back(0, Cost{}, first);
            for (const auto* node : std::span(rest).subspan(first, unit)) {
                lack -= amount_in(*node);
                if (resource_ == nullptr) cost += price_(*node);
            }
        }
        if (!std::ranges::is_sorted(units)) std::ranges::sort(units);
        for (const auto& [lack, cost, first] : units)
            lineup.nodes.insert(lineup.nodes.end(), rest.begin() + first,
                                rest.begin() + first + unit);
        return lineup;
    }

    const Branches& branches_;
    Resource resource_;
    const Pricing& price_;
};

std::optional<Nodes> shortest_front(Lineup lineup, std::int64_t unit, const Demand& demand) {
    Supply supply;
    for (const auto* node : lineup.nodes) {
        supply.add(*node);
        if (supply.nodes % unit != 0 || supply.nodes < lineup.least || !supply.meets(demand))
            continue;
        lineup.nodes.resize(supply.nodes);
        return std::move(lineup.nodes);
    }
    return std::nullopt;
}

// The branches of one level that the top still reaches; first those that must give, then the
// largest.
std::vector<std::size_t> by_size(const Branches& branches, unsigned level, const Demand& demand) {
    std::vector<std::pair<bool, std::int64_t>> sizes;
    for (const auto& branch : branches) {
        const auto supply = supply_of(branch.nodes);
        std::pair size(branch.least > 0, demand.gpus > 0   ? supply.gpus
                                         : demand.cpus > 0 ? supply.cpus
                                                           : supply.nodes);
        // What is left over beyond whole slices is of no use.
        if (supply.nodes > 0)
            size.second = size.second * (supply.nodes / branch.unit * branch.unit) / supply.nodes;
        for (const auto child : branch.children)
            size = {size.first || sizes[child].first, size.second + sizes[child].second};
        sizes.push_back(size);
    }
    std::vector<std::size_t> reached{branches.size() - 1};
    for (std::size_t at = 0; at < reached.size(); ++at) {
        for (const auto child : branches[reached[at]].children) reached.push_back(child);
    }
    std::erase_if(reached, [&](std::size_t at) { return branches[at].level != level; });
    std::ranges::stable_sort(reached, std::greater{}, [&](std::size_t at) { return sizes[at]; });
    return reached;
}

Branches emptied(Branches branches, std::span<const std::size_t> closed) {
    for (const auto at : closed) {
        branches[at].children.clear();
        branches[at].nodes.clear();
    }
    return branches;
}

}  // namespace

std::optional<Nodes> quick_set(const Branches& branches, const Demand& demand,
                               const Pricing& price) {
    const auto by = [&](Resource resource) -> std::optional<Nodes> {
        auto lineup = LineupMaker(branches, resource, price).of(branches.back());
        if (!lineup) return std::nullopt;
        return shortest_front(std::move(*lineup), branches.back().unit, demand);
    };
    // The cheapest nodes mostly do, where the count is given.
    const bool counts_nodes_alone = demand.cpus == 0 && demand.gpus == 0;
    if (counts_nodes_alone || demand.min_nodes == demand.max_nodes) {
        if (auto nodes = by(nullptr); nodes || counts_nodes_alone) return nodes;
    }
    if (demand.gpus == 0) return by(&Candidate::cpus);
    auto nodes = by(&Candidate::gpus);
    return nodes || demand.cpus == 0 ? nodes : by(&Candidate::cpus);
}

std::optional<Nodes> quick_set_on_few_switches(Branches branches, const Demand& demand,
                                               const Pricing& price) {
    auto best = quick_set(branches, demand, price);
    if (!best) return std::nullopt;
    const auto required = std::ssize(*best) - std::ssize(without_required(*best));
    for (auto level = branches.back().level - 1; level > 0; --level) {
        const auto order = by_size(branches, level, demand);
        auto enough = order.size();
        for (std::size_t low = 0; low < enough;) {
            const auto count = low + (enough - low) / 2;
            auto nodes =
                quick_set(emptied(branches, std::span(order).subspan(count)), demand, price);
            if (nodes && std::ranges::count(*nodes, true, &Candidate::required) == required) {
                best = std::move(nodes);
                enough = count;
            } else {
                low = count + 1;
            }
        }
        branches = emptied(std::move(branches), std::span(order).subspan(enough));
    }
    return best;
}

}  // namespace espalier::search
