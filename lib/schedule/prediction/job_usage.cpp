// SPDX-License-Identifier: GPL-2.0-or-later
#include "schedule/prediction/job_usage.hpp"

#include <algorithm>
#include <set>

#include "schedule/prediction/licences.hpp"
#include "schedule/prediction/slurm_defaults.hpp"

namespace espalier {
namespace {

// Slurm hands out whole cores or sockets, and to an exclusive job all of a node.
Amount cpus_on(std::span<const Candidate> nodes, const Cluster& cluster, const Partition& partition,
               const JobSpec& job, const Request& request, std::uint64_t gpus) {
    const auto needs = node_needs(job);
    const auto least = std::max({std::uint64_t{request.cpus}, needs.cpus_per_gpu * gpus,
                                 std::uint64_t{std::max(needs.cpus, 1U)} * nodes.size()});
    std::uint64_t free = 0;
    std::uint64_t threads = 1;
    for (const auto& node : nodes) {
        free += node.free_cpus;
        threads = std::max<std::uint64_t>(
            threads, cluster.inventory().nodes[index_of(node.node)].threads_per_core);
    }
    if (request.exclusive) return {.least = std::max(least, free / threads), .most = free};
    if (partition.allocates_sockets) return {.least = least, .most = free};
    return {.least = least, .most = std::max(least, std::min(free, least * threads))};
}

void add_gres(std::span<const Candidate> nodes, const Cluster& cluster, const JobSpec& job,
              bool exclusive, Usage& usage) {
    const auto add = [&](const GresCount& gres, std::uint64_t least, std::uint64_t most) {
        for (const auto& name :
             std::set{gres.kind, gres.type.empty() ? gres.kind : gres.kind + ":" + gres.type}) {
            auto& amount = usage["gres/" + name];
            amount = {.least = std::max(amount.least, least), .most = std::max(amount.most, most)};
        }
    };
    for (const auto& [list, times] : {std::pair{&job.gres.per_job, std::size_t{1}},
                                      {&job.gres.per_node, nodes.size()},
                                      {&job.gres.per_task, job.tasks}}) {
        for (const auto& gres : read_gres(*list)) add(gres, gres.count * times, gres.count * times);
    }
    // A job that names no type may get any, and an exclusive one gets them all.
    std::vector<GresCount> there;
    for (const auto& node : nodes) {
        const auto spec = cluster.facts.node(node.node).value_or(NodeSpec{});
        std::ranges::move(read_gres(spec.gres.value_or("")), std::back_inserter(there));
    }
    std::set<std::pair<std::string, std::string>> kinds;
    for (const auto& gres : there) kinds.insert({{gres.kind, gres.type}, {gres.kind, ""}});
    for (const auto& [kind, type] : kinds) {
        const GresCount gres{.kind = kind, .type = type};
        const auto all = count_of(there, gres);
        add(gres, 0, exclusive ? all : std::min(all, usage["gres/" + kind].most));
    }
}

}  // namespace

Usage usage_on(std::span<const Candidate> nodes, const Cluster& cluster, std::string_view partition,
               const JobSpec& job, bool exclusive) {
    const auto& settings = cluster.partition(partition);
    const auto request = request_for(job, settings, exclusive);
    Usage usage{
        {"jobs", {.least = 1, .most = 1}},
        {"node", {.least = request.min_nodes, .most = nodes.size()}},
        {"minutes", {.least = job.minutes == unlimited ? 0 : job.minutes, .most = job.minutes}}};
    add_gres(nodes, cluster, job, exclusive, usage);
    const auto gpus = usage["gres/gpu"].least;
    const auto cpus = usage["cpu"] = cpus_on(nodes, cluster, settings, job, request, gpus);
    const auto needs = node_needs(job);
    const auto memory_with = [&](std::uint64_t cpu_count) {
        return std::max({needs.memory_mb * nodes.size(), needs.memory_mb_per_cpu * cpu_count,
                         needs.memory_mb_per_gpu * gpus});
    };
    auto& memory =
        usage["mem"] = {.least = memory_with(cpus.least), .most = memory_with(cpus.most)};
    for (const auto& node : job.all_memory ? nodes : std::span<const Candidate>{})
        memory.most += cluster.inventory().nodes[index_of(node.node)].memory_mb;
    for (const auto& licence : read_licences(job.licences))
        usage["license/" + licence.kind] = {.least = licence.count, .most = licence.count};
    return usage;
}

}  // namespace espalier
