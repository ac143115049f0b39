// SPDX-License-Identifier: GPL-2.0-or-later
#include "schedule/prediction/load.hpp"

#include <algorithm>
#include <set>

namespace espalier {

// As _get_job_node_req() of cons_tres has it.
Company company_in(const Partition& partition, bool oversubscribes) {
    if (partition.is_exclusive) return Company::alone;
    const bool shares = partition.forces_sharing || (oversubscribes && partition.jobs_per_core > 1);
    return shares ? Company::shares_cores : Company::shares_nodes;
}

Load::Load(const Cluster& cluster)
    : nodes(cluster.inventory().nodes.size()), cluster_(&cluster), tenants_(nodes.size()) {
    for (std::size_t at = 0; at < nodes.size(); ++at)
        nodes[at].in_service = !cluster.inventory().nodes[at].name.empty();
    for (const auto& [name, total] : cluster.facts.slurm.licences) licences[name].total = total;
}

void Load::attribute(RunningJob job) {
    std::erase_if(job.holdings,
                  [&](const auto& holding) { return index_of(holding.node) >= nodes.size(); });
    for (std::size_t at = 0; at < job.holdings.size(); ++at)
        tenants_[index_of(job.holdings[at].node)].emplace_back(jobs_.size(), at);
    if (job.pool) {
        ledger_.charge(jobs_.size(), {.pool = job.pool}, job.holdings, cluster_->policy.pools,
                       cluster_->plan());
    }
    jobs_.push_back(std::move(job));
}

Load Load::without(std::span<const RunningJob* const> ended) const {
    Load after(*cluster_);
    after.now = now;
    after.nodes = nodes;
    after.reservations = reservations;
    after.licences = licences;
    const std::set gone(ended.begin(), ended.end());
    for (const auto& job : jobs_) {
        if (!gone.contains(&job)) after.attribute(job);
    }
    for (const auto* job : gone) {
        for (const auto& holding : job->holdings) {
            auto& node = after.nodes[index_of(holding.node)];
            node.used_memory_mb -= std::min(node.used_memory_mb, holding.memory_mb);
            // A core that it shared is still in use.
            node.used_cpus =
                (after.held_cores(holding.node).size() + unattributed_cores(holding.node)) *
                threads_of(holding.node);
            if (const auto found = job->gres.find(holding.node); found != job->gres.end())
                take_away(node.used_gres, found->second);
        }
    }
    return after;
}

std::uint32_t Load::threads_of(NodeId node) const {
    return std::max(cluster_->facts.node(node).value_or(NodeSpec{}).threads_per_core, 1U);
}

std::vector<Load::Tenant> Load::tenants_of(NodeId node) const {
    std::vector<Tenant> tenants;
    for (const auto& [job, holding] : tenants_[index_of(node)])
        tenants.push_back({.job = jobs_[job], .holding = jobs_[job].holdings[holding]});
    return tenants;
}

std::vector<std::uint32_t> Load::held_cores(NodeId node) const {
    std::vector<std::uint32_t> cores;
    for (const auto& tenant : tenants_of(node))
        cores.insert(cores.end(), tenant.holding.cores.begin(), tenant.holding.cores.end());
    std::ranges::sort(cores);
    cores.erase(std::unique(cores.begin(), cores.end()), cores.end());
    return cores;
}

std::uint32_t Load::unattributed_cores(NodeId node) const {
    const auto threads = threads_of(node);
    const auto used = (nodes[index_of(node)].used_cpus + threads - 1) / threads;
    return used - std::min<std::size_t>(used, held_cores(node).size());
}

MemoryUse Load::memory_use(NodeId node) const {
    return {.total_mb = nodes[index_of(node)].used_memory_mb, .by_share = ledger_.charged_on(node)};
}

}  // namespace espalier
