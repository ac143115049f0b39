// SPDX-License-Identifier: GPL-2.0-or-later
#include "brute_force.hpp"

#include <algorithm>
#include <bit>
#include <set>

namespace espalier::test {

void BruteForce::keep_least(auto key) {
    if (allowed_.empty()) return;
    auto least = key(allowed_.front().first);
    for (const auto& [set, cost] : allowed_) least = std::min(least, key(set));
    std::erase_if(allowed_, [&](const auto& each) { return key(each.first) != least; });
}

// Children come before their parents in `specs`.
BruteForce::BruteForce(const std::vector<SwitchSpec>& specs, std::vector<Candidate> candidates,
                       const Request& request, const SolverOptions& options)
    : candidates_(std::move(candidates)), request_(request), options_(options) {
    for (const auto& spec : specs) {
        std::pair<unsigned, Set> next{1, 0};
        for (std::size_t at = 0; at < candidates_.size(); ++at) {
            if (std::ranges::count(spec.nodes, candidates_[at].node) > 0) next.second |= 1U << at;
        }
        for (const auto child : spec.children) {
            next.first = std::max(next.first, switches_[child].first + 1);
            next.second |= switches_[child].second;
        }
        switches_.push_back(next);
    }
    for (Set set = 1; set < 1U << candidates_.size(); ++set) {
        if (auto cost = cost_if_enough(set)) allowed_.emplace_back(set, std::move(*cost));
    }
    // Required nodes are exempt from the cut, which never goes below the lowest of the others.
    const auto rank = [&](const Candidate& node) {
        return std::pair(node.tier, options.weights_first ? node.weight : 0);
    };
    std::pair lowest{unlimited, unlimited};
    for (const auto& node : candidates_) {
        if (!node.required) lowest = std::min(lowest, rank(node));
    }
    const auto highest_rank = [&](Set set) {
        auto highest = lowest;
        for (std::size_t at = 0; at < candidates_.size(); ++at) {
            if ((set >> at & 1) != 0 && !candidates_[at].required) {
                highest = std::max(highest, rank(candidates_[at]));
            }
        }
        return highest;
    };
    if (options.range_stays_light && request.count == Request::Count::most)
        keep_least(highest_rank);
    if (request.count != Request::Count::cheapest) {
        const int sign = request.count == Request::Count::most ? -1 : 1;
        keep_least([&](Set set) { return sign * std::popcount(set); });
    }
    keep_least(highest_rank);
}

// Tries every slice that has the set's first node.
bool BruteForce::can_be_sliced(Set set, std::span<const Slice> slices) const {
    if (set == 0 || slices.empty()) return true;
    if (std::popcount(set) % slices[0].nodes != 0) return false;
    const Set first = set & -set;
    for (const auto& [level, below] : switches_) {
        if (level > slices[0].level || (below & first) == 0) continue;
        const Set others = set & below & ~first;
        for (Set some = others;; some = (some - 1) & others) {
            if (std::popcount(some) + 1U == slices[0].nodes &&
                can_be_sliced(some | first, slices.subspan(1)) &&
                can_be_sliced(set & ~(some | first), slices)) {
                return true;
            }
            if (some == 0) break;
        }
    }
    return false;
}

std::optional<BruteForce::Cost> BruteForce::cost_if_enough(Set set) const {
    const auto lowest = std::ranges::min(candidates_, {}, &Candidate::weight).weight;
    std::uint64_t cpus = 0, gpus = 0, weight = 0, spare_gpus = 0, cores = 0, nodes = 0;
    std::uint64_t reluctant = 0, idle_gpus = 0;
    for (std::size_t at = 0; at < candidates_.size(); ++at) {
        const auto& node = candidates_[at];
        if ((set >> at & 1) == 0) {
            if (node.required) return std::nullopt;
            continue;
        }
        ++nodes;
        cpus += node.cpus;
        gpus += node.gpus;
        weight += node.weight - lowest;
        spare_gpus += request_.exclusive ? node.spare_gpus : 0;
        cores += request_.exclusive ? node.cores : 0;
        reluctant += node.tier > 0 ? 1 : 0;
        idle_gpus += node.idle_gpus;
    }
    if (nodes < request_.min_nodes || nodes > request_.max_nodes || cpus < request_.cpus ||
        gpus < request_.gpus) {
        return std::nullopt;
    }
    unsigned top = unlimited;
    for (const auto& [level, below] : switches_) {
        if ((below & set) == set) top = std::min(top, level);
    }
    if (top == unlimited || top > options_.max_level) return std::nullopt;
    if (!can_be_sliced(set, options_.slices)) return std::nullopt;
    Cost cost{top};
    for (auto counted = top - 1; counted > 0; --counted) {
        std::set<Set> used;
        for (const auto& [level, below] : switches_) {
            if (level == counted && (below & set) != 0) used.insert(below);
        }
        cost.push_back(used.size());
    }
    int narrowest = std::popcount(set);
    for (const auto& [level, below] : switches_) {
        if (level == 1 && (below & set) != 0)
            narrowest = std::min(narrowest, std::popcount(below & set));
    }
    if (options_.balance) cost.push_back(candidates_.size() - narrowest);
    cost.insert(cost.end(), {weight, spare_gpus, cores, nodes, reluctant, idle_gpus});
    return cost;
}

std::optional<BruteForce::Cost> BruteForce::best() const {
    if (allowed_.empty()) return std::nullopt;
    return std::ranges::min(allowed_, {}, &std::pair<Set, Cost>::second).second;
}

std::optional<BruteForce::Cost> BruteForce::cost_of(const std::vector<NodeId>& nodes) const {
    Set chosen = 0;
    for (std::size_t at = 0; at < candidates_.size(); ++at) {
        if (std::ranges::count(nodes, candidates_[at].node) == 1) chosen |= 1U << at;
    }
    for (const auto& [set, cost] : allowed_) {
        if (set == chosen && std::popcount(set) == std::ssize(nodes)) return cost;
    }
    return std::nullopt;
}

}  // namespace espalier::test
