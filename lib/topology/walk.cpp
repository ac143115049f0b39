// SPDX-License-Identifier: GPL-2.0-or-later
#include "topology/walk.hpp"

#include <algorithm>
#include <tuple>
#include <unordered_set>
#include <utility>

namespace espalier::search {
namespace {

class WalkBuilder {
public:
    WalkBuilder(const CandidateTree& tree, const Goal& goal, const Pricing& price)
        : tree_(tree), goal_(goal), price_(price) {}

    Walk build(SwitchId top) && {
        add_inside(top);
        return std::move(walk_);
    }

private:
    void add_inside(SwitchId id) {
        const auto& children = tree_.fabric()[id].children;
        if (children.empty()) {
            add_runs(id);
            return;
        }
        // Largest first: most paths that pass a large switch by can no longer reach the goal, and
        // are dropped early.
        std::vector<std::pair<std::int64_t, SwitchId>> order;
        for (const auto child : children) {
            const auto& supply = tree_.supply_under(child);
            if (supply.nodes > 0 || tree_.holds_required(child)) {
                order.emplace_back(-gain_in(supply), child);
            }
        }
        std::ranges::sort(order);
        std::vector<std::uint32_t> starts;
        for (const auto& [gain, child] : order) {
            const auto start = static_cast<std::uint32_t>(walk_.size());
            if (add_switch(child)) starts.push_back(start);
        }
        // Of equal switches in a row, those used may as well be the first, so passing one by skips
        // the rest.
        for (auto at = starts.size(); at-- > 1;) {
            if (equal_switches(starts[at - 1], starts[at])) {
                walk_[starts[at - 1]].skip_to = walk_[starts[at]].skip_to;
            }
        }
    }

    // Where switches overlap, a switch or a node belongs to the first parent that is walked.
    bool add_switch(SwitchId id) {
        if (!walked_.insert(id).second) return false;
        const auto start = walk_.size();
        walk_.emplace_back();
        const bool required_before = std::exchange(required_seen_, false);
        add_inside(id);
        const bool required = required_seen_;
        required_seen_ |= required_before;
        if (walk_.size() == start + 1 && !required) {
            walk_.pop_back();
            return false;
        }
        auto& junction = walk_[start];
        junction.level = tree_.fabric()[id].level;
        junction.end = static_cast<std::uint32_t>(walk_.size());
        junction.skip_to = required ? Junction::must_enter : junction.end;
        junction.cost.room = tree_.room(id);
        return true;
    }

    void add_runs(SwitchId leaf) {
        if (tree_.holds_required(leaf)) {
            for (const auto* node : tree_.required()) {
                if (tree_.fabric().holds(leaf, node->node) && is_first_sight(*node))
                    required_seen_ = true;
            }
        }
        Nodes nodes;
        for (const auto* node : tree_.optional_under(leaf)) {
            if (is_first_sight(*node)) nodes.push_back(node);
        }
        const auto kind = [&](const Candidate* node) {
            return std::pair(price_(*node), goal_.gpus > 0 ? node->gpus : 0);
        };
        std::ranges::sort(nodes, {}, [&](const Candidate* node) {
            return std::tuple(kind(node), -gain_of(*node, goal_), node->idle, node->free_cpus,
                              node->node);
        });
        for (std::size_t at = 0; at < nodes.size(); ++at) {
            if (at == 0 || kind(nodes[at]) != kind(nodes[at - 1])) {
                auto& run = walk_.emplace_back();
                std::tie(run.cost, run.gpus) = kind(nodes[at]);
                run.gains.push_back(0);
            }
            auto& run = walk_.back();
            run.nodes.push_back(nodes[at]);
            run.gains.push_back(
                std::min(goal_.gain, run.gains.back() + gain_of(*nodes[at], goal_)));
        }
    }

    // A node that hangs on several leaves is walked only under the first.
    bool is_first_sight(const Candidate& node) {
        const auto above = tree_.fabric().above(node.node);
        const bool on_one_leaf = above.size() < 2 || tree_.fabric()[above[1]].level > 1;
        return on_one_leaf || seen_on_several_leaves_.insert(node.node).second;
    }

    bool equal_switches(std::uint32_t first, std::uint32_t second) const {
        const auto length = second - first;
        if (walk_[second].end - second != length) return false;
        for (auto at = first; at < second; ++at) {
            const auto& left = walk_[at];
            const auto& right = walk_[at + length];
            const bool optional = left.is_run() || (left.skip_to != Junction::must_enter &&
                                                    right.skip_to != Junction::must_enter &&
                                                    left.end + length == right.end);
            if (!optional || std::tie(left.level, left.cost, left.gpus, left.gains) !=
                                 std::tie(right.level, right.cost, right.gpus, right.gains)) {
                return false;
            }
        }
        return true;
    }

    std::int64_t gain_in(const Supply& supply) const {
        if (goal_.resource == Goal::Resource::cpus) return supply.cpus;
        return goal_.resource == Goal::Resource::gpus ? supply.gpus : supply.nodes;
    }

    const CandidateTree& tree_;
    const Goal& goal_;
    const Pricing& price_;
    Walk walk_;
    std::unordered_set<SwitchId> walked_;
    std::unordered_set<NodeId> seen_on_several_leaves_;
    bool required_seen_ = false;
};

}  // namespace

Walk walk_below(SwitchId top, const CandidateTree& tree, const Goal& goal, const Pricing& price) {
    return WalkBuilder(tree, goal, price).build(top);
}

std::int32_t gain_of(const Candidate& node, const Goal& goal) {
    if (goal.resource == Goal::Resource::nodes) return 1;
    const auto gain = goal.resource == Goal::Resource::cpus ? node.cpus : node.gpus;
    return static_cast<std::int32_t>(std::min<std::uint32_t>(gain, goal.gain));
}

}  // namespace espalier::search
