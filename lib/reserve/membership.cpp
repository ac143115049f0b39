// SPDX-License-Identifier: GPL-2.0-or-later
#include "reserve/membership.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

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
    if (!pool.gres.empty() && std::ranges::find_first_of(job.gres, pool.gres) == job.gres.end()) {
        return Mismatch{.selector = "gres", .wanted = &pool.gres, .got = "asks for none of that"};
    }
    return std::nullopt;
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

}  // namespace espalier
