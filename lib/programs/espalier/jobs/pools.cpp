// SPDX-License-Identifier: GPL-2.0-or-later
#include "programs/espalier/jobs/commands.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <algorithm>

#include "job/wait.hpp"
#include "programs/espalier/hostlist.hpp"
#include "programs/espalier/jobs/live_load.hpp"
#include "programs/espalier/jobs/pool_use.hpp"
#include "programs/espalier/report.hpp"
#include "programs/espalier/terminal.hpp"

namespace espalier::cli {
namespace {

// "partitions scavenge, for up to 30:00"
std::string borrowers_of(const Lending& lend) {
    std::vector<std::string> parts;
    if (!lend.partitions.empty())
        parts.push_back(fmt::format("partitions {}", fmt::join(lend.partitions, ",")));
    if (!lend.qos.empty()) parts.push_back(fmt::format("qos {}", fmt::join(lend.qos, ",")));
    if (parts.empty()) parts.emplace_back("any job");
    parts.push_back(lend.max_time ? "for up to " + format_wait(*lend.max_time) : "until preempted");
    return fmt::format("{}", fmt::join(parts, ", "));
}

Value loans_as_fields(const PoolSpec& pool, const PoolUse& use) {
    if (!pool.lend) return {};
    const auto& max_time = pool.lend->max_time;
    return Fields{{"partitions", pool.lend->partitions},
                  {"qos", pool.lend->qos},
                  {"max_time_s", max_time ? Value(max_time->count()) : Value()},
                  {"lent_cpus", use.lent_cpus},
                  {"jobs", std::vector<std::string>(use.borrowers.begin(), use.borrowers.end())}};
}

void print_gpus_and_loans(const PoolSpec& pool, const PoolUse& use) {
    for (const auto& [kind, gpus] : use.gpus) {
        fmt::print("  {} core{} and {}M for each {}GPU; {} of {} GPUs in use\n", pool.cores_per_gpu,
                   pool.cores_per_gpu == 1 ? "" : "s", kind.second,
                   kind.first.empty() ? "" : escaped(kind.first) + " ", gpus.used, gpus.count);
    }
    if (!pool.lend) return;
    fmt::print("  lends to {}; {} CPU{} on loan to {} job{}\n", escaped(borrowers_of(*pool.lend)),
               use.lent_cpus, use.lent_cpus == 1 ? "" : "s", use.borrowers.size(),
               use.borrowers.size() == 1 ? "" : "s");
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
    List gpus;
    for (const auto& [kind, each] : use.gpus) {
        gpus.emplace_back(Fields{{"type", kind.first.empty() ? Value() : Value(kind.first)},
                                 {"memory_mb_per_gpu", kind.second},
                                 {"count", each.count},
                                 {"used", each.used}});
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
            {"shares", shares},
            {"cores_per_gpu", pool.cores_per_gpu},
            {"gpus", gpus},
            {"lend", loans_as_fields(pool, use)}};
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
        print_gpus_and_loans(pool, use);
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
