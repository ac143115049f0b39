// SPDX-License-Identifier: GPL-2.0-or-later
#include "reserve/membership.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "reserve/pool_scope.hpp"
#include "reserve/selectors.hpp"

namespace espalier {
namespace {

struct Mismatch {
    std::string_view selector;
    const std::vector<std::string>* wanted;
    std::string got;
};

std::optional<Mismatch> first_mismatch(const PoolSpec& pool,
                                       std::span<const std::uint32_t> user_ids,
                                       const JobTraits& job) {
    const auto lacks = [](const std::vector<std::string>& list, std::string_view word) {
        return !list.empty() && std::ranges::count(list, word) == 0;
    };
    const auto has = [](std::string_view kind, std::string_view word) {
        if (word.empty()) return fmt::format("has no {}", kind);
        // Without enforced accounting, this is any text that the user chose.
        std::string shown(word.substr(0, 64));
        std::ranges::replace_if(
            shown, [](unsigned char c) { return c < ' ' || c > '~'; }, '?');
        return fmt::format("has {} {}", kind, shown);
    };
    if (lacks(pool.partitions, job.partition)) {
        return Mismatch{.selector = "partitions",
                        .wanted = &pool.partitions,
                        .got = has("partition", job.partition)};
    }
    if (lacks(pool.qos, job.qos))
        return Mismatch{.selector = "qos", .wanted = &pool.qos, .got = has("QOS", job.qos)};
    if (lacks(pool.accounts, job.account)) {
        return Mismatch{
            .selector = "accounts", .wanted = &pool.accounts, .got = has("account", job.account)};
    }
    if (!pool.users.empty() && std::ranges::count(user_ids, job.user) == 0) {
        return Mismatch{.selector = "users", .wanted = &pool.users, .got = "is another user's"};
    }
    const auto is_selected = [&](const std::string& asked) { return selects_request(pool, asked); };
    if (!pool.gres.empty() && std::ranges::none_of(job.gres, is_selected)) {
        return Mismatch{.selector = "gres", .wanted = &pool.gres, .got = "asks for none of that"};
    }
    return std::nullopt;
}

// Whether `earlier` takes every job that `later` would.
bool takes_all_of(const PoolSpec& earlier, const PoolSpec& later) {
    const auto covers = [&](std::vector<std::string> PoolSpec::*selector) {
        const auto &wide = earlier.*selector, &narrow = later.*selector;
        const std::set<std::string_view> names(wide.begin(), wide.end());
        return wide.empty() || (!narrow.empty() && std::ranges::all_of(narrow, [&](auto& name) {
                   return names.contains(name);
               }));
    };
    const auto is_taken = [&](const std::string& gres) {
        return selects_request(earlier, gres) &&
               (later.confine || selects_request(earlier, kind_of(gres))) &&
               (!type_of(gres).empty() || std::ranges::count(earlier.gres, gres) > 0);
    };
    return !earlier.on_request && covers(&PoolSpec::partitions) && covers(&PoolSpec::qos) &&
           covers(&PoolSpec::accounts) && covers(&PoolSpec::users) &&
           (earlier.gres.empty() ||
            (!later.gres.empty() && std::ranges::all_of(later.gres, is_taken)));
}

}  // namespace

tl::expected<Membership, std::string> find_membership(std::span<const PoolSpec> pools,
                                                      const PoolPlan& plan, const JobTraits& job) {
    for (std::size_t at = 0; at < pools.size(); ++at) {
        const auto& pool = pools[at];
        const bool named = job.named_pool == pool.name;
        if (!named && (pool.on_request || !job.named_pool.empty())) continue;
        const auto mismatch = first_mismatch(pool, plan.user_ids.at(at), job);
        if (!mismatch) return at;
        if (!named) continue;
        return tl::unexpected(fmt::format("pool {} is only for {}: {}, and this job {}", pool.name,
                                          mismatch->selector, fmt::join(*mismatch->wanted, ", "),
                                          mismatch->got));
    }
    if (job.named_pool.empty()) return Membership{};
    std::vector<std::string_view> names;
    for (const auto& pool : pools) names.emplace_back(pool.name);
    if (names.empty()) return tl::unexpected(std::string("this cluster has no core pools"));
    return tl::unexpected(
        fmt::format("there is no pool {}, only {}", job.named_pool, fmt::join(names, ", ")));
}

PoolSet gpu_pools_of(std::span<const PoolSpec> pools, const PoolPlan& plan, const JobTraits& job) {
    PoolSet found;
    for (std::size_t at = 0; at < std::min(pools.size(), max_pools); ++at) {
        const auto& pool = pools[at];
        found[at] = pool.is_per_gpu() && (!pool.on_request || job.named_pool == pool.name) &&
                    !first_mismatch(pool, plan.user_ids.at(at), job);
    }
    return found;
}

std::vector<PoolProblem> find_pools_without_members(std::span<const PoolSpec> pools,
                                                    const PoolPlan& plan) {
    std::set<std::size_t> laid;
    for (const auto& division : plan.divisions) {
        for (const auto& share : division.shares) laid.insert(share.pool);
    }
    std::vector<PoolProblem> problems;
    for (std::size_t at = 0; at < pools.size(); ++at) {
        const auto& pool = pools[at];
        const auto before = pools.first(at);
        // A job has the shares of its GPUs also as a member of another pool, unless confined there.
        const auto rival = std::ranges::find_if(before, [&](const PoolSpec& earlier) {
            return (earlier.confine || !pool.is_per_gpu()) && takes_all_of(earlier, pool);
        });
        if (rival != before.end() && !pool.on_request) {
            complain(pool, "name",
                     fmt::format("it never has a member unless a job names it, since pool {} comes "
                                 "first and takes all its jobs; {}",
                                 rival->name,
                                 pool.gres.empty()
                                     ? "put it first, or narrow that pool's selectors"
                                     : "give each its type, as in gpu:a100, or use cores_per_gpu"),
                     problems);
        } else if (pool.is_per_gpu() && !laid.contains(at) &&
                   std::ranges::any_of(before, &PoolSpec::is_per_gpu)) {
            complain(pool, "name",
                     "it never has a member, since the pools before it leave it no GPU; put it "
                     "first, or narrow their 'gres' or 'nodes'",
                     problems);
        }
    }
    return problems;
}

}  // namespace espalier
