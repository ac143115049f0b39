// SPDX-License-Identifier: GPL-2.0-or-later
#include "reserve/plan.hpp"

#include <tuple>
#include <utility>

#include "reserve/particulars.hpp"
#include "reserve/pool_scope.hpp"
#include "reserve/share_maker.hpp"

namespace espalier {
namespace {

// Nodes that are alike, in their hardware and in the pools laid so far, are of one kind. Each
// kind is worked on once.
struct Kinds {
    std::vector<Division> divisions;  // by kind
    std::vector<std::size_t> by_node;
};

Kinds sort_into_kinds(const std::vector<Machine>& nodes, const Particulars& particulars) {
    const auto essentials = [&](NodeId id) {
        const auto& node = nodes[index_of(id)];
        const auto& for_gpus = particulars.gpu_cores_of(id);
        return std::tie(node.sockets, node.cores_per_socket, node.memory_mb, node.specialised_cores,
                        node.gpus, for_gpus.count, for_gpus.cores);
    };
    const auto before = [&](NodeId one, NodeId other) {
        return essentials(one) < essentials(other);
    };
    std::map<NodeId, std::size_t, decltype(before)> known(before);
    Kinds kinds;
    for (std::uint32_t at = 0; at < nodes.size(); ++at) {
        const auto& node = nodes[at];
        const auto [entry, is_new] = known.try_emplace(NodeId{at}, known.size());
        if (is_new) {
            kinds.divisions.push_back({.cores = node.sockets * node.cores_per_socket,
                                       .specialised_cores = node.specialised_cores,
                                       .memory_mb = node.memory_mb,
                                       .shares = {}});
        }
        kinds.by_node.push_back(entry->second);
    }
    return kinds;
}

void lay(ShareMaker& maker, const std::vector<NodeId>& nodes, const Inventory& inventory,
         const Particulars& particulars, Kinds& kinds) {
    std::vector<std::size_t> unserved(kinds.divisions.size());
    for (const auto node : nodes) ++unserved[kinds.by_node[index_of(node)]];
    std::vector<std::size_t> becomes(kinds.divisions.size());
    for (const auto node : nodes) {
        auto& kind = kinds.by_node[index_of(node)];
        if (const auto alike = std::exchange(unserved[kind], 0); alike > 0) {
            becomes[kind] = kind;
            auto division = kinds.divisions[kind];
            if (maker.add_share(inventory.nodes[index_of(node)], particulars.gpu_cores_of(node),
                                division, alike)) {
                becomes[kind] = kinds.divisions.size();
                kinds.divisions.push_back(std::move(division));
            }
        }
        kind = becomes[kind];
    }
}

void drop_unused(Kinds& kinds) {
    Kinds used;
    std::vector<std::optional<std::size_t>> renumbered(kinds.divisions.size());
    for (const auto kind : kinds.by_node) {
        auto& number = renumbered[kind];
        if (!number) {
            number = used.divisions.size();
            used.divisions.push_back(std::move(kinds.divisions[kind]));
        }
        used.by_node.push_back(*number);
    }
    kinds = std::move(used);
}

}  // namespace

const GpuCores& Particulars::gpu_cores_of(NodeId node) const {
    // Never destroyed: slurmctld may call exit() while other threads are at work.
    static const auto* const none = new GpuCores;
    const auto found = gpu_cores.find(node);
    return found != gpu_cores.end() ? found->second : *none;
}

PoolPlan plan_pools(std::span<const PoolSpec> pools, const Inventory& inventory,
                    std::vector<PoolProblem>& problems) {
    PoolFindings findings;
    auto plan = plan_pools(pools, inventory, {}, findings);
    problems.insert(problems.end(), findings.problems.begin(), findings.problems.end());
    return plan;
}

PoolPlan plan_pools(std::span<const PoolSpec> pools, const Inventory& inventory,
                    const Particulars& particulars, PoolFindings& findings) {
    auto& problems = findings.problems;
    PoolPlan plan;
    auto kinds = sort_into_kinds(inventory.nodes, particulars);
    for (std::size_t at = 0; at < pools.size(); ++at) {
        const auto& pool = pools[at];
        plan.user_ids.push_back(user_ids_of(pool, inventory, problems));
        if (!inventory.allocates_cores) {
            complain(pool, cores_key(pool),
                     "Slurm does not allocate single cores here; set "
                     "SelectTypeParameters=CR_Core_Memory or CR_Core in slurm.conf",
                     problems);
            continue;
        }
        const auto nodes = nodes_of(pool, inventory, particulars, findings);
        check_partitions_on(pool, nodes, inventory, particulars, problems);
        ShareMaker maker(pools, at, inventory, problems);
        lay(maker, nodes, inventory, particulars, kinds);
        maker.add_problems();
        drop_unused(kinds);
    }

    std::vector<std::uint32_t> positions;  // by kind
    for (auto& division : kinds.divisions) {
        positions.push_back(division.shares.empty() ? PoolPlan::undivided : plan.divisions.size());
        if (!division.shares.empty()) plan.divisions.push_back(std::move(division));
    }
    for (const auto kind : kinds.by_node) plan.division_by_node.push_back(positions[kind]);
    return plan;
}

}  // namespace espalier
