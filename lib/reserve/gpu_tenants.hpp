// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include "reserve/ledger.hpp"

namespace espalier {

// The running jobs on the nodes whose GPUs own cores.
class GpuTenants {
public:
    struct Tenant {
        std::uint32_t job = 0;
        GpuSet gpus = 0;                        // that it holds, or has a shard of
        std::vector<std::uint32_t> cores = {};  // in order
        std::uint64_t rest_memory_mb = 0;       // beyond the shares of its GPUs
        GpuSet intrudes_on = 0;                 // the GPUs of others whose cores it has
    };

    struct Node {
        std::vector<Tenant> tenants;
        GpuSet taken = 0;
        GpuSet intruded = 0;
    };

    // `in_part` are the GPUs of which it has only a shard, and so no share.
    void add(std::uint32_t job, const Side& side, const Ledger::Holding& holding, GpuSet in_part,
             const Division& division);
    void remove(std::uint32_t job);

    const Node& on(NodeId node) const {
        return index_of(node) < by_node_.size() ? by_node_[index_of(node)] : nobody_;
    }

    // Until a node has registered, Slurm counts its GPUs but does not number them. A job that has
    // so many there is taken to have those whose cores it holds, and then any that are free.
    GpuSet likely_gpus(const Ledger::Holding& holding, std::string_view type, std::size_t count,
                       const Division& division) const;

private:
    std::vector<Node> by_node_;
    std::unordered_map<std::uint32_t, std::vector<NodeId>> nodes_by_job_;
    Node nobody_;
};

}  // namespace espalier
