// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <functional>
#include <span>
#include <vector>

#include "topology/demand.hpp"
#include "topology/fabric.hpp"

namespace espalier::search {

// A job's candidates laid over the fabric: answers under which switches a demand fits. Sums answer
// most questions; a switch's nodes are listed and sorted only when they are asked for.
class CandidateTree {
public:
    // A node's grade is its tier and then, if weights come first, its weight. Nodes of a higher
    // grade are used only if the job does not fit without.
    CandidateTree(const Fabric& fabric, std::span<const Candidate> candidates, unsigned max_level,
                  bool weights_first, bool gpus_first = false);

    const Fabric& fabric() const { return *fabric_; }
    const Nodes& required() const { return required_; }
    std::uint32_t lowest_weight() const { return lowest_weight_; }

    // Null unless the node is required, or a candidate up to the grade in force.
    const Candidate* usable(NodeId id) const {
        const auto* node = candidate(id);
        return node != nullptr && (node->required || is_optional(*node)) ? node : nullptr;
    }

    // The nodes under a switch that are not required, up to the grade in force, most CPUs first.
    const Nodes& optional_under(SwitchId top) const;
    void for_each_optional(SwitchId top, auto visit) const {
        for (const auto id : fabric()[top].nodes) {
            const auto* node = candidate(id);
            if (node != nullptr && is_optional(*node)) visit(*node);
        }
    }
    const Supply& supply_under(SwitchId top) const { return loads_[index_of(top)].supply; }

    // The switches within the span that hold every required node, lowest first.
    const std::vector<SwitchId>& tops() const { return tops_; }

    // What is free under a switch, as a number to compare and to add up: its CPUs, or with
    // `gpus_first` its GPUs and then its CPUs.
    std::uint64_t room(SwitchId id) const {
        const auto& load = loads_[index_of(id)];
        return load.free_cpus + (gpus_first_ ? load.idle_gpus << 36 : 0);
    }
    bool has_idle_gpus(SwitchId id) const { return loads_[index_of(id)].idle_gpus > 0; }
    bool holds_required(SwitchId id) const { return loads_[index_of(id)].required > 0; }

    // What the `max_nodes` optional nodes with the most CPUs under a switch offer.
    Supply largest_supply(SwitchId top, std::int64_t max_nodes) const;
    bool fits(SwitchId top, const Demand& demand) const;
    bool fits(const Demand& demand) const;
    std::vector<SwitchId> lowest_fitting(const Demand& demand) const;

    // From now on a demand fits under a switch only if it passes this too.
    using Test = std::function<bool(SwitchId top, const CandidateTree& tree, const Demand& demand)>;
    void also_require(Test test) { further_test_ = std::move(test); }

    // These must be optional ones.
    CandidateTree without(const Nodes& nodes) const;

    // Leaves out the grades that the demand fits without.
    void cut_to_lowest_grade(const Demand& demand);

private:
    struct Load {
        Supply supply;  // of the optional nodes, as are the three bounds
        std::uint32_t least_cpus = unlimited;
        std::uint32_t most_cpus = 0;
        std::uint32_t least_gpus = unlimited;
        std::uint64_t free_cpus = 0;
        std::uint64_t idle_gpus = 0;
        std::size_t required = 0;

        void add(const Load& other);
    };

    std::uint64_t grade(const Candidate& node) const {
        return std::uint64_t{node.tier} << 32 | (weights_first_ ? node.weight : 0);
    }
    const Candidate* candidate(NodeId id) const {
        return index_of(id) < by_node_.size() ? by_node_[index_of(id)] : nullptr;
    }
    bool is_optional(const Candidate& node) const {
        return !node.required && grade(node) <= max_grade_;
    }
    bool has_enough(SwitchId top, const Demand& demand) const;
    Load load_of(const Switch& top) const;
    void set_max_grade(std::uint64_t grade);

    const Fabric* fabric_;
    bool weights_first_;
    bool gpus_first_;
    Nodes by_node_;  // null for a node that is no candidate
    Nodes required_;
    std::uint32_t lowest_weight_ = unlimited;
    std::vector<Load> loads_;
    mutable std::vector<Nodes> listed_;  // by switch; empty until asked for
    std::vector<SwitchId> tops_;
    std::vector<std::uint64_t> grades_;
    std::uint64_t max_grade_ = 0;
    Test further_test_;
};

}  // namespace espalier::search
