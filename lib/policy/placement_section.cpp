// SPDX-License-Identifier: GPL-2.0-or-later
#include "policy/placement_section.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/suggest.hpp"
#include "base/text.hpp"
#include "job/placement_options.hpp"
#include "job/wait.hpp"

namespace espalier {
namespace {

using yaml::Key;
using yaml::store;
using yaml::Value;

constexpr std::size_t max_levels = 16;

Result<LevelNames> read_levels(const Value& list) {
    const auto items = list.items();
    if (!items) return tl::unexpected(items.error());
    if (items->size() > max_levels) {
        return list.error(
            fmt::format("{} levels are too many; name at most {}, one for each tier "
                        "of switches",
                        items->size(), max_levels));
    }
    LevelNames levels;
    for (const auto& item : *items) {
        const auto name = item.parsed([&](std::string_view text) {
            return check_level_name(lowercase(text), levels).map([&] { return lowercase(text); });
        });
        if (!name) return tl::unexpected(name.error());
        levels.push_back(*name);
    }
    return levels;
}

// The keys that the site and each partition have in common.
std::vector<Key> rule_keys(PlacementRules& rules, const LevelNames& levels) {
    return {
        {"weights",
         [&](const Value& value) {
             return store(rules.weights,
                          value.one_of<Weights>({{"first", Weights::first},
                                                 {"after-switches", Weights::after_switches}}));
         }},
        {"default_span",
         [&](const Value& value) {
             return store(rules.default_span, value.parsed([&](std::string_view text) {
                 return parse_span(text, levels);
             }));
         }},
        {"max_wait",
         [&](const Value& value) { return store(rules.max_wait, value.parsed(parse_wait_limit)); }},
        {"rank_order",
         [&](const Value& value) {
             return store(rules.rank_order, value.parsed(parse_rank_order));
         }},
    };
}

// The partition's name as Slurm spells it. Slurm tells `gpu` from `GPU`, so another letter case
// is accepted only where it can mean just one.
Result<std::string> partition_named_by(const Value& entry, const Site& site) {
    const auto& name = entry.key();
    if (!site.partitions || std::ranges::count(*site.partitions, name) > 0) return name;
    const auto& partitions = *site.partitions;
    if (const auto lower = lowercase(name); std::ranges::count(partitions, lower, lowercase) == 1) {
        return *std::ranges::find(partitions, lower, lowercase);
    }
    if (site.allow_removed_partitions) return name;
    return entry.error(
        fmt::format("Slurm has no partition '{}'; {}", printable(name), suggest(name, partitions)));
}

Result<void> read_partitions(const Value& section, const Site& site, Policy& policy) {
    const auto entries = section.entries();
    if (!entries) return tl::unexpected(entries.error());
    std::map<std::string, int> lines;
    for (const auto& entry : *entries) {
        const auto name = partition_named_by(entry, site);
        if (!name) return tl::unexpected(name.error());
        if (const auto [first, is_new] = lines.emplace(*name, entry.line()); !is_new) {
            return entry.repeats(first->second);
        }
        auto& rules = policy.placement_by_partition[*name] = policy.placement;
        auto keys = rule_keys(rules, policy.levels);
        keys.push_back(
            {"enabled", [&](const Value& value) { return store(rules.enabled, value.boolean()); }});
        if (auto done = entry.read_section(keys); !done) return done;
    }
    return {};
}

}  // namespace

Result<void> read_placement(const Value& section, const Site& site, Policy& policy) {
    // Spans need the level names, and partitions start from the site-wide rules.
    auto keys = rule_keys(policy.placement, policy.levels);
    keys.insert(keys.begin(), {"levels", [&](const Value& value) {
                                   return store(policy.levels, read_levels(value));
                               }});
    keys.push_back(
        {"partitions", [&](const Value& value) { return read_partitions(value, site, policy); }});
    return section.read_section(keys);
}

}  // namespace espalier
