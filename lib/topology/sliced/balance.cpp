// SPDX-License-Identifier: GPL-2.0-or-later
#include "topology/sliced/balance.hpp"

#include <algorithm>

#include "topology/sliced/lineup.hpp"

namespace espalier::search {
namespace {

// Here a set of nodes includes the required ones, and its width is the fewest on any of its leaves.
class Balancer {
public:
    Balancer(const Selection& best, SwitchId top, const CandidateTree& tree,
             const BalanceTerms& terms)
        : tree_(tree),
          terms_(terms),
          branches_(branches_below(top, tree, terms.slices)),
          unbalanced_(set_of(best)),
          switches_(switches_of(unbalanced_)),
          exact_(best.exact) {}

    Selection run(Selection selection) && {
        auto nodes = unbalanced_;
        auto most = std::ssize(nodes) / std::max<std::int64_t>(switches_.back(), 1);
        // An even spread is mostly possible, so it is tried first.
        for (auto wanted = most; width_of(nodes) < most;) {
            if (auto wider = cheapest_of_width(wanted)) {
                nodes = std::move(*wider);
            } else {
                most = wanted - 1;
            }
            wanted = (width_of(nodes) + 1 + most) / 2;
        }
        selection.nodes = without_required(nodes);
        selection.narrowest_leaf = width_of(nodes);
        selection.exact = exact_;
        return selection;
    }

private:
    Nodes set_of(const Selection& selection) const {
        auto nodes = selection.nodes;
        nodes.insert(nodes.end(), tree_.required().begin(), tree_.required().end());
        return nodes;
    }

    std::vector<std::uint32_t> switches_of(const Nodes& nodes) const {
        return switches_used(branches_, counts_in(branches_, nodes));
    }

    std::int64_t width_of(const Nodes& nodes) const {
        const auto counts = counts_in(branches_, nodes);
        auto width = std::ssize(nodes);
        for (std::size_t at = 0; at < counts.size(); ++at) {
            if (counts[at] > 0) width = std::min(width, counts[at]);
        }
        return width;
    }

    Cost price_of(const Nodes& nodes) const {
        Cost cost;
        for (const auto* node : nodes) cost += terms_.price(*node);
        return cost;
    }

    // No set of this width is better than the best on the leaves that are wide enough. That one is
    // quick to find, and can mostly be evened out at no cost.
    std::optional<Nodes> cheapest_of_width(std::int64_t width) {
        auto bound = best_on_wide_leaves(width);
        if (!bound || switches_of(*bound) > switches_) return std::nullopt;
        if (width_of(*bound) >= width) return bound;
        auto even = evened_out(*bound, width);
        if (even && price_of(*even) <= price_of(*bound)) return even;
        auto found = terms_.exact.cheapest_in(branches_, tree_, width);
        exact_ &= found.is_complete;
        if (!found.is_complete) return even;
        if (found.nodes && switches_of(*found.nodes) > switches_) return std::nullopt;
        return std::move(found.nodes);
    }

    std::optional<Nodes> best_on_wide_leaves(std::int64_t width) {
        Nodes narrow;
        for (const auto& branch : branches_) {
            if (std::ssize(branch.nodes) >= width) continue;
            if (branch.least > 0) return std::nullopt;
            narrow.insert(narrow.end(), branch.nodes.begin(), branch.nodes.end());
        }
        const auto is_narrow = [&](const Candidate* node) {
            return std::ranges::binary_search(narrow, node);
        };
        std::ranges::sort(narrow);
        if (std::ranges::none_of(unbalanced_, is_narrow)) return unbalanced_;
        const auto selection = terms_.unbalanced(tree_.without(narrow));
        if (!selection) return std::nullopt;
        exact_ &= selection->exact;
        return set_of(*selection);
    }

    // On the same leaves.
    std::optional<Nodes> evened_out(const Nodes& nodes, std::int64_t width) const {
        const auto counts = counts_in(branches_, nodes);
        auto branches = branches_;
        for (std::size_t at = 0; at < branches.size(); ++at) {
            if (counts[at] == 0) branches[at].nodes.clear();
            if (!branches[at].nodes.empty())
                branches[at].least = std::max(branches[at].least, width);
        }
        return quick_set(branches, with_required(terms_.demand, tree_), terms_.price);
    }

    const CandidateTree& tree_;
    const BalanceTerms& terms_;
    Branches branches_;
    Nodes unbalanced_;
    std::vector<std::uint32_t> switches_;
    bool exact_;
};

}  // namespace

Selection balanced(const Selection& best, SwitchId top, const CandidateTree& tree,
                   const BalanceTerms& terms) {
    return Balancer(best, top, tree, terms).run(best);
}

}  // namespace espalier::search
