// SPDX-License-Identifier: GPL-2.0-or-later
#include "programs/espalier/jobs/commands.hpp"

#include <fmt/format.h>
#include <algorithm>

#include "programs/espalier/hostlist.hpp"
#include "programs/espalier/jobs/live_load.hpp"
#include "programs/espalier/report.hpp"
#include "programs/espalier/terminal.hpp"

namespace espalier::cli {
namespace {

struct PoolUse {
    std::vector<NodeId> nodes;
    std::uint64_t cpus = 0;
    std::uint64_t used_cpus = 0;
    std::uint64_t memory_mb = 0;
    // By Slurm's numbers for the cores, and the memory, on each.
    std::map<std::pair<std::vector<std::uint32_t>, std::uint64_t>, std::vector<NodeId>> shares;
};

std::vector<PoolUse> use_of_pools(const Scene& scene) {
    std::vector<PoolUse> pools(scene.cluster->policy.pools.size());
    for (std::uint32_t number = 0; number < scene.load.nodes.size(); ++number) {
        const NodeId node{number};
        const auto* division = scene.cluster->plan().division_of(node);
        if (division == nullptr) continue;
        for (const auto& share : division->shares) {
            auto& pool = pools[share.pool];
            pool.nodes.push_back(node);
            pool.cpus += share.cores.size() * scene.threads_of(node);
            pool.used_cpus += scene.used_cpus_of(node, share);
            pool.memory_mb += share.memory_mb;
            pool.shares[{share.cores, share.memory_mb}].push_back(node);
        }
    }
    return pools;
}

std::string members_of(const PoolSpec& pool) {
    std::vector<std::string> parts;
    for (const auto& [key, list] : {std::pair{"partitions", &pool.partitions},
                                    {"qos", &pool.qos},
                                    {"accounts", &pool.accounts},
                                    {"users", &pool.users},
                                    {"gres", &pool.gres}}) {
        if (!list->empty()) parts.push_back(fmt::format("{} {}", key, fmt::join(*list, ",")));
    }
    if (pool.on_request) parts.emplace_back("on request");
    return parts.empty() ? "every job" : fmt::format("{}", fmt::join(parts, "; "));
}

Fields as_fields(const Scene& scene, const PoolSpec& pool, const PoolUse& use) {
    List shares;
    for (const auto& [share, nodes] : use.shares) {
        shares.emplace_back(Fields{{"nodes", scene.hostlist_of(nodes)},
                                   {"cores", List(share.first.begin(), share.first.end())},
                                   {"memory_mb", share.second}});
    }
    return {{"name", pool.name},
            {"members", members_of(pool)},
            {"confine", pool.confine},
            {"nodes", scene.hostlist_of(use.nodes)},
            {"node_count", use.nodes.size()},
            {"cores_per_node", pool.cores},
            {"cpus", use.cpus},
            {"used_cpus", use.used_cpus},
            {"memory_mb", use.memory_mb},
            {"shares", shares}};
}

Result<Status> run(const Call& call) {
    auto scene = live_scene();
    const auto counted = scene.and_then([](Scene& live) { return add_running_jobs(live); });
    if (!counted) return tl::unexpected(counted.error());
    const auto uses = use_of_pools(*scene);
    List reports;
    for (std::size_t at = 0; at < uses.size(); ++at) {
        const auto& pool = scene->cluster->policy.pools[at];
        const auto& use = uses[at];
        reports.emplace_back(as_fields(*scene, pool, use));
        if (call.json()) continue;
        fmt::print("{}: {} of {} CPUs in use, {}M of memory, on {} nodes; for {}\n",
                   painted(pool.name, Colour::bold), use.used_cpus, use.cpus, use.memory_mb,
                   use.nodes.size(), escaped(members_of(pool)));
        for (const auto& [share, nodes] : use.shares) {
            fmt::print("  core{} {} and {}M on {}\n", share.first.size() == 1 ? "" : "s",
                       fmt::join(share.first, ","), share.second,
                       escaped(scene->hostlist_of(nodes)));
        }
    }
    const bool is_in_force = scene->cluster->is_active();
    if (call.json()) print_json(Fields{{"pools", reports}, {"in_force", is_in_force}});
    if (!call.json() && uses.empty()) fmt::print("This cluster has no core pools.\n");
    if (!call.json() && !uses.empty() && !is_in_force)
        fmt::print("They are not in force: {}.\n", scene->why_not_active());
    return Status::ok;
}

}  // namespace

Command pools_command() {
    return {.name = "pools",
            .summary = "Show each core pool's size and use",
            .examples = {{"pools", "Also which cores it has on each kind of node"}},
            .options = {json_option()},
            .run = run};
}

}  // namespace espalier::cli
