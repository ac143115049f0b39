// SPDX-License-Identifier: GPL-2.0-or-later
#include "topology/sliced/branches.hpp"

#include <algorithm>
#include <unordered_set>

namespace espalier::search {
namespace {

class BranchBuilder {
public:
    BranchBuilder(const CandidateTree& tree, const Slices& slices, bool may_overlap)
        : tree_(tree), slices_(slices), may_overlap_(may_overlap) {}

    Branches build(SwitchId top) && {
        branches_.push_back(branch_of(top, unit_up_to(unlimited)));
        return std::move(branches_);
    }

private:
    // The widest slice that must lie within this level.
    std::int64_t unit_up_to(unsigned level) const {
        const auto found =
            std::ranges::find_if(slices_, [&](const Slice& each) { return each.level <= level; });
        return found != slices_.end() ? found->nodes : 1;
    }

    Branch branch_of(SwitchId id, std::int64_t unit) {
        const auto& own = tree_.fabric()[id];
        Branch branch{.id = id, .level = own.level, .unit = unit};
        for (const auto child : own.children) {
            if (may_overlap_ && !seen_switches_.insert(child).second) continue;
            auto below = branch_of(child, unit_up_to(own.level - 1));
            if (below.children.empty() && below.nodes.empty()) continue;
            branch.children.push_back(branches_.size());
            branches_.push_back(std::move(below));
        }
        if (own.children.empty()) add_nodes(branch);
        return branch;
    }

    void add_nodes(Branch& leaf) {
        const auto& all = tree_.fabric()[leaf.id].nodes;
        leaf.nodes.reserve(all.size());
        for (const auto id : all) {
            const auto* node = tree_.usable(id);
            if (node == nullptr || (may_overlap_ && !seen_nodes_.insert(id).second)) continue;
            leaf.nodes.push_back(node);
            leaf.least += node->required ? 1 : 0;
        }
    }

    const CandidateTree& tree_;
    const Slices& slices_;
    bool may_overlap_;
    Branches branches_;
    std::unordered_set<SwitchId> seen_switches_;
    std::unordered_set<NodeId> seen_nodes_;
};

}  // namespace

Branches branches_below(SwitchId top, const CandidateTree& tree, const Slices& slices) {
    return BranchBuilder(tree, slices, !tree.fabric()[top].regular).build(top);
}

Demand with_required(Demand demand, const CandidateTree& tree) {
    const auto have = supply_of(tree.required());
    demand.min_nodes += have.nodes;
    demand.max_nodes += have.nodes;
    if (demand.cpus > 0) demand.cpus += have.cpus;
    if (demand.gpus > 0) demand.gpus += have.gpus;
    return demand;
}

Nodes without_required(Nodes nodes) {
    std::erase_if(nodes, [](const Candidate* node) { return node->required; });
    return nodes;
}

std::vector<std::int64_t> counts_in(const Branches& branches, Nodes nodes) {
    std::ranges::sort(nodes);
    std::vector<std::int64_t> counts;
    counts.reserve(branches.size());
    for (const auto& branch : branches) {
        auto count = std::ranges::count_if(branch.nodes, [&](const Candidate* node) {
            return std::ranges::binary_search(nodes, node);
        });
        for (const auto child : branch.children) count += counts[child];
        counts.push_back(count);
    }
    return counts;
}

std::vector<std::uint32_t> switches_used(const Branches& branches,
                                         std::span<const std::int64_t> counts) {
    const auto top_level = branches.back().level;
    std::vector<std::uint32_t> used(top_level - 1);
    for (std::size_t at = 0; at + 1 < branches.size(); ++at)
        used[top_level - 1 - branches[at].level] += counts[at] > 0 ? 1 : 0;
    return used;
}

}  // namespace espalier::search
