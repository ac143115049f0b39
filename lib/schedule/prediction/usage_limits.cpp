// SPDX-License-Identifier: GPL-2.0-or-later
#include "schedule/prediction/usage_limits.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/text.hpp"

namespace espalier {
namespace {

using Kind = UsageLimit::Kind;

Amount amount_of(const Usage& job, std::string_view resource) {
    const auto found = job.find(resource);
    return found != job.end() ? found->second : Amount{};
}

std::uint64_t times(std::uint64_t one, std::uint64_t other) {
    constexpr auto most = UINT64_MAX / 2;  // leaves room to add what is in use
    return other > 0 && one > most / other ? most : one * other;
}

// What the job adds to what the limit counts.
Amount charge_for(const UsageLimit& limit, const Usage& job) {
    const auto amount = amount_of(job, limit.resource);
    const auto minutes = amount_of(job, "minutes");
    switch (limit.kind) {
        case Kind::per_node: {
            const auto nodes = std::max<std::uint64_t>(amount_of(job, "node").most, 1);
            return {.least = amount.least / nodes, .most = amount.most / nodes};
        }
        case Kind::time_in_all:
        case Kind::time_per_job:
            return {.least = times(amount.least, minutes.least),
                    .most = times(amount.most, minutes.most)};
        default:
            return amount;
    }
}

std::string describe(const UsageLimit& limit, std::uint64_t needed) {
    const auto* unit = limit.resource == "mem" ? "M" : "";
    const bool is_tres = limit.resource != "jobs" && limit.resource != "minutes";
    auto text = fmt::format("{} has {} {}{}{}", printable(limit.owner), limit.name,
                            is_tres ? printable(limit.resource) + "=" : "", limit.value, unit);
    if (limit.resource == "minutes") text += " minutes";
    if (limit.resource == "jobs") return fmt::format("{}, with {} running", text, limit.used);
    if (limit.kind == Kind::time_spent) return fmt::format("{}, with {} spent", text, limit.used);
    if (limit.kind == Kind::in_all || limit.kind == Kind::time_in_all)
        text += fmt::format(", with {}{} in use", limit.used, unit);
    return fmt::format("{}, and the job {} {}{}", text,
                       limit.kind == Kind::least ? "has only" : "needs", needed, unit);
}

std::optional<Breach> breach_of(const UsageLimit& limit, const Usage& job) {
    const auto charge = charge_for(limit, job);
    const auto least = charge.least;
    const auto most = charge.most;
    const auto breach = [&](bool is_certain) {
        const bool by_most = is_certain == (limit.kind == Kind::least);
        return Breach{.text = describe(limit, by_most ? most : least), .is_certain = is_certain};
    };
    if (limit.kind == Kind::least) {
        if (least >= limit.value) return std::nullopt;
        return breach(most < limit.value);
    }
    if (limit.kind == Kind::time_spent) {
        if (limit.used < limit.value || (most == 0 && limit.resource != "minutes"))
            return std::nullopt;
        return breach(true);
    }
    if (most == 0 || limit.used + most <= limit.value) return std::nullopt;
    // A node that the other jobs hold already is not counted again.
    const bool may_overlap = limit.resource == "node" && limit.kind == Kind::in_all;
    return breach((may_overlap ? 0 : limit.used) + least > limit.value);
}

}  // namespace

std::vector<UsageLimit> limits_in_force(std::vector<UsageLimit> limits) {
    std::map<std::pair<std::string, std::string>, unsigned> first;
    for (const auto& limit : limits) {
        auto& rank = first.try_emplace({limit.key, limit.resource}, limit.rank).first->second;
        rank = std::min(rank, limit.rank);
    }
    std::erase_if(limits, [&](const UsageLimit& limit) {
        return limit.rank > first.at({limit.key, limit.resource});
    });
    return limits;
}

std::vector<Breach> find_breaches(std::span<const UsageLimit> limits, const Usage& job) {
    std::vector<Breach> breaches;
    for (const auto& limit : limits) {
        if (auto breach = breach_of(limit, job)) breaches.push_back(std::move(*breach));
    }
    std::ranges::stable_sort(breaches, std::greater(), &Breach::is_certain);
    return breaches;
}

std::optional<std::uint64_t> most_nodes_under(std::span<const UsageLimit> limits) {
    std::optional<std::uint64_t> most;
    for (const auto& limit : limits) {
        if (limit.resource == "node" && (limit.kind == Kind::in_all || limit.kind == Kind::per_job))
            most = std::min(most.value_or(limit.value), limit.value);
    }
    return most;
}

}  // namespace espalier
