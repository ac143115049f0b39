// SPDX-License-Identifier: GPL-2.0-or-later
#include "policy/pools_section.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/memory_size.hpp"
#include "base/text.hpp"
#include "job/placement_options.hpp"
#include "job/wait.hpp"
#include "policy/names.hpp"
#include "reserve/membership.hpp"
#include "reserve/selectors.hpp"

namespace espalier {
namespace {

using yaml::store;
using yaml::Value;
using Names = std::vector<std::string>;

constexpr std::size_t max_selector_names = 10'000;
constexpr std::uint32_t max_cores = 65'535;  // Slurm counts a node's in 16 bits

Result<std::uint32_t> parse_cores(std::string_view text) {
    const auto cores = parse_digits<std::uint32_t>(text).value_or(0);
    if (cores == 0 || cores > max_cores) {
        return failure(fmt::format(
            "'{}' is not a number of cores; write how many to set aside on each node, from 1 to {}",
            printable(text), max_cores));
    }
    return cores;
}

Result<std::string> read_hostlist(const Value& value) {
    const auto parts = value.one_or_more();
    if (!parts) return tl::unexpected(parts.error());
    std::string hostlist;
    for (const auto& part : *parts) {
        auto text = part.text();
        if (!text) return text;
        hostlist += (hostlist.empty() ? "" : ",") + *text;
    }
    return hostlist;
}

Names in_lower_case(Names names) {
    for (auto& name : names) name = lowercase(name);
    return names;
}

Result<Names> read_gres(const Value& list, const Site& site) {
    auto names = list.names();
    if (!names) return names;
    for (auto& name : *names) {
        const auto type = lowercase(type_of(name));
        if (type.find(':') != type.npos || name.ends_with(':')) {
            return list.error(fmt::format(
                "gres: '{}' is not a kind or a kind and its type; write one like gpu or gpu:a100, "
                "with no count",
                printable(name)));
        }
        name = std::string(kind_of(name));
        if (site.inventory != nullptr) name = spelt_as_known(name, site.inventory->gres_types);
        if (!type.empty()) name += ":" + type;
    }
    return names;
}

Result<void> store_selector(Names& selector, const Value& list, Result<Names> names) {
    if (names && names->size() > max_selector_names) {
        return list.error(fmt::format("{}: {} names are too many; list at most {}", list.key(),
                                      names->size(), max_selector_names));
    }
    return store(selector, std::move(names));
}

Result<void> read_lending(const Value& section, const Site& site, Lending& lend) {
    return section.read_section({
        {"partitions",
         [&](const Value& v) {
             return store_selector(lend.partitions, v, read_partition_list(v, site));
         }},
        {"qos",
         [&](const Value& v) { return store_selector(lend.qos, v, v.names().map(in_lower_case)); }},
        {"max_time",
         [&](const Value& v) { return store(lend.max_time, v.parsed(parse_wait_limit)); }},
    });
}

Result<void> read_keys(const Value& item, const Site& site, PoolSpec& pool) {
    return item.read_section({
        {"name", [&](const Value& v) { return store(pool.name, v.parsed(parse_pool_name)); }},
        {"cores", [&](const Value& v) { return store(pool.cores, v.parsed(parse_cores)); }},
        {"memory",
         [&](const Value& v) { return store(pool.memory_mb, v.parsed(parse_memory_mb)); }},
        {"cores_per_gpu",
         [&](const Value& v) { return store(pool.cores_per_gpu, v.parsed(parse_cores)); }},
        {"memory_per_gpu",
         [&](const Value& v) { return store(pool.memory_mb_per_gpu, v.parsed(parse_memory_mb)); }},
        {"lend", [&](const Value& v) { return read_lending(v, site, pool.lend.emplace()); }},
        {"partitions",
         [&](const Value& v) {
             return store_selector(pool.partitions, v, read_partition_list(v, site));
         }},
        {"qos",
         [&](const Value& v) { return store_selector(pool.qos, v, v.names().map(in_lower_case)); }},
        {"accounts",
         [&](const Value& v) {
             return store_selector(pool.accounts, v, v.names().map(in_lower_case));
         }},
        {"users", [&](const Value& v) { return store_selector(pool.users, v, v.names()); }},
        {"gres", [&](const Value& v) { return store_selector(pool.gres, v, read_gres(v, site)); }},
        {"nodes", [&](const Value& v) { return store(pool.nodes, read_hostlist(v)); }},
        {"hwloc", [&](const Value& v) { return store(pool.hwloc, v.text()); }},
        {"on_request", [&](const Value& v) { return store(pool.on_request, v.boolean()); }},
        {"confine", [&](const Value& v) { return store(pool.confine, v.boolean()); }},
        {"exclusive_jobs",
         [&](const Value& v) {
             return store(pool.yields, v.one_of<bool>({{"keep", false}, {"yield", true}}));
         }},
    });
}

// Fills in what follows from it.
Result<void> settle_per_gpu(const Value& item, PoolSpec& pool) {
    const auto refuse = [&](const std::string& key, std::string_view message) {
        return item.error_on(pool.line_of(key), fmt::format("pool {}: {}", pool.name, message));
    };
    if (pool.cores > 0 && pool.is_per_gpu())
        return refuse("cores_per_gpu", "it has both 'cores' and 'cores_per_gpu'; keep one of them");
    if (!pool.is_per_gpu()) {
        return refuse("memory_per_gpu",
                      "'memory_per_gpu' goes with 'cores_per_gpu'; use that, or write 'memory'");
    }
    if (pool.memory_mb)
        return refuse("memory", "'memory' goes with 'cores'; write 'memory_per_gpu' here");
    if (pool.confine && pool.lines.contains("confine"))
        return refuse("confine", "a pool with 'cores_per_gpu' cannot confine; remove 'confine'");
    if (std::ranges::any_of(pool.gres,
                            [](auto& gres) { return lowercase(kind_of(gres)) != "gpu"; }))
        return refuse("gres", "only GPUs can own cores; write gpu, or a type such as gpu:a100");
    pool.confine = false;
    if (pool.gres.empty()) pool.gres = {"gpu"};
    return {};
}

Result<PoolSpec> read_pool(const Value& item, const Site& site) {
    PoolSpec pool;
    if (const auto done = read_keys(item, site, pool); !done) return tl::unexpected(done.error());
    const auto entries = item.entries();
    for (const auto& entry : *entries) pool.lines[lowercase(entry.key())] = entry.line();

    if (pool.name.empty()) return item.error("this pool has no name; add one, as in 'name: short'");
    if (pool.is_per_gpu() || pool.memory_mb_per_gpu) {
        if (const auto done = settle_per_gpu(item, pool); !done)
            return tl::unexpected(done.error());
    } else if (pool.cores == 0) {
        return item.error(fmt::format(
            "pool {} has no 'cores'; add how many to set aside on each node, as in 'cores: 1'",
            pool.name));
    }
    if (pool.memory_mb == 0 && pool.confine) {
        return item.error_on(pool.line_of("memory"),
                             fmt::format("pool {}: with no memory its jobs could never start; give "
                                         "it some, or add 'confine: false'",
                                         pool.name));
    }
    if (pool.hwloc && site.inventory != nullptr) {
        // The plan tells what is wrong with a file.
        if (auto layout = read_layout(site.inventory->folder / *pool.hwloc))
            pool.layout = std::move(*layout);
    }
    return pool;
}

}  // namespace

Result<void> read_pools(const Value& value, const Site& site, const Particulars& particulars,
                        Policy& policy) {
    const auto items = value.sections();
    if (!items) return tl::unexpected(items.error());
    if (items->size() > max_pools) {
        return value.error(
            fmt::format("{} pools are too many; define at most {}", items->size(), max_pools));
    }
    auto& pools = policy.pools;
    Result<void> outcome;
    for (const auto& item : *items) {
        auto pool = read_pool(item, site);
        if (!pool) {
            gather(outcome, tl::unexpected(pool.error()));
            continue;
        }
        if (const auto first = std::ranges::find(pools, pool->name, &PoolSpec::name);
            first != pools.end()) {
            return value.error_on(
                pool->line_of("name"),
                fmt::format("pool {} is already defined on line {}; give this one another name",
                            pool->name, first->line_of("name")));
        }
        pools.push_back(std::move(*pool));
    }

    // The saved copy was sound when it was accepted, and must outlive changes to the cluster.
    if (site.inventory != nullptr && !site.allow_removed_partitions) {
        PoolFindings findings;
        plan_pools(pools, *site.inventory, particulars, findings);
        for (const auto& problem : findings.problems) {
            gather(outcome, value.error_on(problem.line, problem.message));
        }
    }
    return outcome;
}

}  // namespace espalier
