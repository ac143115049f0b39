// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <span>

#include "topology/demand.hpp"
#include "topology/fabric.hpp"

namespace espalier::search {

// A job's candidates laid over the fabric: answers under which switches a demand fits.
class Pool {
public:
    // Nodes are ranked by tier and then, if weights come first, by weight.
    Pool(const Fabric& fabric, std::span<const Candidate> candidates, unsigned max_level,
         bool weights_first);

    const Fabric& fabric() const { return *fabric_; }
    const Nodes& required() const { return required_; }

    // The other nodes under a switch, up to the rank in force, most CPUs first.
    Nodes optional_under(SwitchId top) const;

    // The switches within the span that hold every required node, lowest first.
    const std::vector<SwitchId>& tops() const { return tops_; }

    std::uint64_t free_cpus(SwitchId id) const { return loads_[index_of(id)].free_cpus; }
    bool holds_required(SwitchId id) const { return loads_[index_of(id)].holds_required; }

    // What the `max_nodes` optional nodes with the most CPUs under a switch offer.
    Supply largest_supply(SwitchId top, std::int64_t max_nodes) const;

    bool fits(SwitchId top, const Demand& demand) const;
    bool fits(const Demand& demand) const;
    std::vector<SwitchId> lowest_fitting(const Demand& demand) const;

    // Leaves out the ranks that the demand fits without.
    void cut_to_lowest_rank(const Demand& demand);

private:
    struct Load {
        Nodes optional;
        std::uint64_t free_cpus = 0;
        bool holds_required = false;
    };

    std::uint64_t rank(const Candidate& node) const {
        return std::uint64_t{node.tier} << 32 | (weights_first_ ? node.weight : 0);
    }

    const Fabric* fabric_;
    bool weights_first_;
    Nodes required_;
    std::vector<Load> loads_;
    std::vector<SwitchId> tops_;
    std::vector<std::uint64_t> ranks_;
    std::uint64_t max_rank_ = UINT64_MAX;
};

}  // namespace espalier::search
