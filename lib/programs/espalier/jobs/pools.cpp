// SPDX-License-Identifier: GPL-2.0-or-later
#include "programs/espalier/jobs/commands.hpp"

#include <fmt/format.h>
#include <algorithm>

#include "programs/espalier/hostlist.hpp"
#include "programs/espalier/jobs/planning.hpp"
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
    std::vector<PoolUse> pools(scene.policy.pools.size());
    for (const auto& spec : scene.specs) {
        const auto* division = scene.plan.division_of(spec.id);
        const auto& held = scene.load[index_of(spec.id)].member_cpus;
        for (std::size_t at = 0; division != nullptr && at < division->shares.size(); ++at) {
            const auto& share = division->shares[at];
            auto& pool = pools[share.pool];
            pool.nodes.push_back(spec.id);
            pool.cpus += share.cores.size() * spec.threads_per_core;
            pool.used_cpus += at < held.size() ? held[at] : 0;
            pool.memory_mb += share.memory_mb;
            pool.shares[{share.cores, share.memory_mb}].push_back(spec.id);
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

Record as_record(const Scene& scene, const PoolSpec& pool, const PoolUse& use) {
    List shares;
    for (const auto& [share, nodes] : use.shares) {
        shares.emplace_back(Record{{"nodes", scene.hostlist_of(nodes)},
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
    const auto counted = scene.and_then([](Scene& live) { return count_members(live); });
    if (!counted) return tl::unexpected(counted.error());
    const auto uses = use_of_pools(*scene);
    List records;
    for (std::size_t at = 0; at < uses.size(); ++at) {
        const auto& pool = scene->policy.pools[at];
        const auto& use = uses[at];
        records.emplace_back(as_record(*scene, pool, use));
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
    if (call.json()) print_json(Record{{"pools", records}});
    if (!call.json() && uses.empty()) fmt::print("This cluster has no core pools.\n");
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
