// SPDX-License-Identifier: GPL-2.0-or-later
#include "topology/sliced/count_search.hpp"

#include <algorithm>
#include <bit>
#include <tuple>
#include <utility>

namespace espalier::search {
namespace {

// The switches used on every level in one number, the highest level in the highest bits.
using SwitchCounts = __uint128_t;

// A set of nodes is one node, or two sets that were found before. They are known by their position
// in a list, whose first is the empty set.
struct Parts {
    std::uint32_t first = 0;
    std::uint32_t second = 0;
    const Candidate* node = nullptr;
};

// One way for a branch to give some count of nodes.
struct Way {
    SwitchCounts switches = 0;
    Cost cost = {};
    std::uint32_t cpus = 0;  // up to the demand, as are the GPUs
    std::uint32_t gpus = 0;
    std::uint32_t set = 0;
    std::uint32_t joined_set = 0;  // until the two get a position of their own

    bool costs_no_more_than(const Way& other) const {
        return switches != other.switches ? switches < other.switches : cost <= other.cost;
    }
    bool is_as_good_as(const Way& other) const {
        return cpus >= other.cpus && gpus >= other.gpus && costs_no_more_than(other);
    }
};

// For each multiple of some unit, the ways of which none is as good as another.
using Table = std::vector<std::vector<Way>>;

std::vector<SwitchCounts> weights_by_level(const Branches& branches) {
    std::vector<std::size_t> sizes(branches.back().level + 1);
    for (const auto& branch : branches) ++sizes[branch.level];
    std::vector<SwitchCounts> weights(sizes.size());
    std::size_t free_bits = 8 * sizeof(SwitchCounts);
    for (auto level = branches.back().level - 1; level > 0; --level) {
        const std::size_t bits = std::max<std::size_t>(std::bit_width(sizes[level]), 1);
        if (bits > free_bits) break;
        weights[level] = SwitchCounts{1} << (free_bits -= bits);
    }
    return weights;
}

// The fewest nodes that have `wanted` between them, whichever they are.
std::int64_t fewest_of_any(const Nodes& nodes, std::uint32_t Candidate::*resource,
                           std::int64_t wanted) {
    if (wanted <= 0) return 0;
    std::vector<std::int64_t> amounts;
    for (const auto* node : nodes) amounts.push_back(node->*resource);
    std::ranges::sort(amounts);
    std::int64_t count = 0;
    while (wanted > 0 && count < std::ssize(amounts)) wanted -= amounts[count++];
    return count;
}

class CountSearch {
public:
    CountSearch(const Branches& branches, const CandidateTree& tree, const CountGoal& goal,
                StepCounter& steps)
        : branches_(branches),
          tree_(tree),
          goal_(goal),
          demand_(goal.demand),
          steps_(steps),
          weights_(weights_by_level(branches)) {
        Nodes all;
        for (const auto& branch : branches)
            all.insert(all.end(), branch.nodes.begin(), branch.nodes.end());
        for (const auto* node : all) {
            most_cpus_ = std::max<std::int64_t>(most_cpus_, node->cpus);
            most_gpus_ = std::max<std::int64_t>(most_gpus_, node->gpus);
        }
        // A larger set has a slice that it can do without.
        const auto unit = branches.back().unit;
        const auto enough = std::max({demand_.min_nodes, unit * std::ssize(tree.required()),
                                      fewest_of_any(all, &Candidate::cpus, demand_.cpus),
                                      fewest_of_any(all, &Candidate::gpus, demand_.gpus)});
        demand_.max_nodes = std::min(demand_.max_nodes, rounded_up(enough, unit));
    }

    Found run() && {
        if (!steps_.can_afford(steps_for_counts_alone())) return {.is_complete = false};
        const auto table = table_of(branches_.back());
        if (!has_steps_) return {.is_complete = false};
        const auto unit = branches_.back().unit;
        const Way* best = nullptr;
        for (auto at = rounded_up(demand_.min_nodes, unit) / unit; at < std::ssize(table); ++at) {
            for (const auto& way : table[at]) {
                if (way.cpus < demand_.cpus || way.gpus < demand_.gpus) continue;
                if (best == nullptr || !best->costs_no_more_than(way)) best = &way;
            }
        }
        if (best == nullptr) return {};
        return {.nodes = nodes_in(best->set)};
    }

private:
    bool counts_resources() const { return demand_.cpus > 0 || demand_.gpus > 0; }

    // So that a search that cannot end in time is not begun.
    std::uint64_t steps_for_counts_alone() const {
        std::vector<std::int64_t> sizes;
        std::uint64_t steps = 0;
        for (const auto& branch : branches_) {
            auto size = std::ssize(branch.nodes);
            for (const auto child : branch.children) {
                const auto unit = branches_[child].unit;
                steps += std::min(size, demand_.max_nodes) / unit * (sizes[child] / unit) / 2;
                size += sizes[child];
            }
            sizes.push_back(std::min(size, demand_.max_nodes));
        }
        return steps;
    }

    // In the branch's own unit.
    Table table_of(const Branch& branch) {
        const bool is_leaf = branch.children.empty();
        const auto unit = is_leaf ? 1 : branches_[branch.children.front()].unit;
        auto all = is_leaf ? table_of_nodes(branch.nodes) : Table{{Way{}}};
        for (const auto child : branch.children) {
            if (has_steps_) all = joined(all, table_of(branches_[child]), unit);
        }
        Table table;
        for (std::int64_t count = 0; count < unit * std::ssize(all); count += branch.unit) {
            auto& ways = table.emplace_back(std::move(all[count / unit]));
            if (is_leaf && count > 0 && count < goal_.least_on_leaf) ways.clear();
            if (count == 0 || !goal_.price) continue;
            for (auto& way : ways) {
                way.switches += weights_[branch.level];
                // This tie-break would multiply the ways that differ in their resources.
                if (!counts_resources()) way.cost.room += tree_.room(branch.id);
            }
        }
        return table;
    }

    Way way_of(const Candidate& node) {
        sets_.push_back({.node = &node});
        return {.cost = goal_.price ? (*goal_.price)(node) : Cost{},
                .cpus = static_cast<std::uint32_t>(std::min<std::int64_t>(node.cpus, demand_.cpus)),
                .gpus = static_cast<std::uint32_t>(std::min<std::int64_t>(node.gpus, demand_.gpus)),
                .set = static_cast<std::uint32_t>(sets_.size() - 1)};
    }

    // The nodes fall into runs in which each is as good as the next, so that a run gives its first.
    Table table_of_nodes(Nodes nodes) {
        const auto price = goal_.price.value_or(Pricing{});
        std::ranges::sort(nodes, {}, [&](const Candidate* node) {
            return std::tuple(!node->required, price(*node), demand_.gpus > 0 ? ~node->gpus : 0,
                              demand_.cpus > 0 ? ~node->cpus : 0, node->idle, node->free_cpus,
                              node->node);
        });
        Table table{{Way{}}};
        for (auto next = nodes.begin(); next != nodes.end() && has_steps_;) {
            const bool is_required = (*next)->required;
            Table run{{Way{}}};
            for (std::optional<Way> last; next != nodes.end() && (*next)->required == is_required;
                 ++next) {
                const auto way = way_of(**next);
                if (last && !is_required && !last->is_as_good_as(way)) break;
                last = way;
                if (!is_required && std::ssize(run) > demand_.max_nodes) continue;
                run.push_back({numbered(sum_of(run.back().front(), way))});
            }
            for (std::size_t at = 0; is_required && at + 1 < run.size(); ++at) run[at].clear();
            const bool is_first = table.size() == 1 && !table.front().empty() && !is_required;
            table = is_first ? std::move(run) : joined(table, run, 1);
        }
        return table;
    }

    Way sum_of(const Way& left, const Way& right) const {
        auto sum = left;
        sum.switches += right.switches;
        sum.cost += right.cost;
        sum.cpus = std::min<std::int64_t>(demand_.cpus, sum.cpus + right.cpus);
        sum.gpus = std::min<std::int64_t>(demand_.gpus, sum.gpus + right.gpus);
        sum.joined_set = right.set;
        return sum;
    }

    Way numbered(Way way) {
        if (way.joined_set == 0) return way;
        sets_.push_back({.first = way.set, .second = std::exchange(way.joined_set, 0)});
        way.set = sets_.size() - 1;
        return way;
    }

    bool can_be_completed(const Way& way, std::int64_t count) const {
        const auto more = demand_.max_nodes - count;
        return way.cpus + more * most_cpus_ >= demand_.cpus &&
               way.gpus + more * most_gpus_ >= demand_.gpus;
    }

    static void add_unless_beaten(std::vector<Way>& ways, const Way& way) {
        if (std::ranges::any_of(ways, [&](const Way& each) { return each.is_as_good_as(way); }))
            return;
        std::erase_if(ways, [&](const Way& each) { return way.is_as_good_as(each); });
        ways.push_back(way);
    }

    Table joined(const Table& left, const Table& right, std::int64_t unit) {
        if (left.empty() || right.empty()) return {};
        Table table(
            std::min(std::ssize(left) + std::ssize(right) - 1, demand_.max_nodes / unit + 1));
        const bool has_one_way = !counts_resources();
        for (std::int64_t total = 0; total < std::ssize(table); ++total) {
            auto& ways = table[total];
            const auto last = std::min(total, std::ssize(right) - 1);
            std::uint64_t steps = 0;
            for (auto own = std::max<std::int64_t>(0, total - std::ssize(left) + 1); own <= last;
                 ++own) {
                for (const auto& first : left[total - own]) {
                    for (const auto& second : right[own]) {
                        steps += 1 + ways.size() / 4;
                        // Most lose by their switches alone, which is quick to see.
                        if (has_one_way && !ways.empty() &&
                            first.switches + second.switches > ways.front().switches) {
                            continue;
                        }
                        const auto way = sum_of(first, second);
                        if (can_be_completed(way, total * unit)) add_unless_beaten(ways, way);
                    }
                    has_steps_ = steps_.spend(std::exchange(steps, 0));
                    if (!has_steps_) return {};
                }
            }
            for (auto& way : ways) way = numbered(way);
        }
        return table;
    }

    Nodes nodes_in(std::uint32_t set) const {
        Nodes nodes;
        for (std::vector<std::uint32_t> open{set}; !open.empty();) {
            const auto& parts = sets_[open.back()];
            open.pop_back();
            if (parts.node != nullptr) nodes.push_back(parts.node);
            for (const auto part : {parts.first, parts.second}) {
                if (part != 0) open.push_back(part);
            }
        }
        return nodes;
    }

    const Branches& branches_;
    const CandidateTree& tree_;
    const CountGoal& goal_;
    Demand demand_;
    StepCounter& steps_;
    bool has_steps_ = true;
    std::vector<SwitchCounts> weights_;
    std::int64_t most_cpus_ = 0;
    std::int64_t most_gpus_ = 0;
    std::vector<Parts> sets_{Parts{}};
};

}  // namespace

Found cheapest_set(const Branches& branches, const CandidateTree& tree, const CountGoal& goal,
                   StepCounter& steps) {
    return CountSearch(branches, tree, goal, steps).run();
}

}  // namespace espalier::search
