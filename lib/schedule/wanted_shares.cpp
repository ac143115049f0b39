// SPDX-License-Identifier: GPL-2.0-or-later
#include "schedule/wanted_shares.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/text.hpp"

namespace espalier {
namespace {

bool keeps_to_named_nodes(const JobSpec& job) {
    return job.max_nodes > 0 && job.required.size() >= job.max_nodes;
}

}  // namespace

bool WantedShares::may_matter(const Cluster& cluster, std::string_view partition,
                              bool asks_for_gres) {
    return std::ranges::any_of(cluster.policy.pools, [&](const PoolSpec& pool) {
        return pool.lend && (asks_for_gres || pool.gres.empty()) &&
               (pool.partitions.empty() || std::ranges::count(pool.partitions, partition) > 0);
    });
}

bool WantedShares::add(const Terms& terms, const JobSpec& job) {
    const auto& specs = terms.cluster().policy.pools;
    PoolSet pools;
    for (const auto qos : split(job.qos, ',')) {
        const auto pool = terms.membership(job, qos).value_or(std::nullopt);
        if (pool) pools |= terms.side(job, pool, Claim::as_asked).gpu_pools.set(*pool);
    }
    for (std::size_t at = 0; at < specs.size(); ++at) pools[at] = pools[at] && specs[at].lend;
    if (pools.none()) return false;
    const auto& gres = job.gres;
    if (keeps_to_named_nodes(job) ||
        kinds_
            .insert(fmt::format("{} {} {} {} {} {} {}", std::hash<PoolSet>{}(pools),
                                terms.partition(), gres.per_job, gres.per_node, gres.per_socket,
                                gres.per_task, job.constraint))
            .second) {
        mark(terms, job, pools);
    }
    return true;
}

// By features and generic resources alone: a member wants a node of any size.
void WantedShares::mark(const Terms& terms, const JobSpec& job, const PoolSet& pools) {
    const auto& cluster = terms.cluster();
    const JobSpec kind{.gres = job.gres, .constraint = job.constraint};
    const auto needs = node_needs(kind);
    by_node_.resize(cluster.inventory().nodes.size());
    for (const auto id :
         keeps_to_named_nodes(job) ? job.required : cluster.nodes_in(terms.partition())) {
        if (cluster.plan().division_of(id) == nullptr || (pools & ~on(id)).none()) continue;
        const auto node = cluster.facts.node(id);
        if (node && idle_candidate(*node, needs)) by_node_[index_of(id)] |= pools;
    }
}

}  // namespace espalier
