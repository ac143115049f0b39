// SPDX-License-Identifier: GPL-2.0-or-later
#include <fmt/format.h>

#include "policy/names.hpp"
#include "policy/pools_section.hpp"

namespace espalier {

Result<void> read_exclusive(const yaml::Value& value, const Site& site, Policy& policy) {
    using When = ExclusiveRule::When;
    using yaml::store;
    using yaml::Value;
    constexpr std::size_t max_rules = 256;

    const auto items = value.sections();
    if (!items) return tl::unexpected(items.error());
    if (items->size() > max_rules) {
        return value.error(fmt::format(
            "{} exclusive rules are too many; give at most {}, each with several partitions",
            items->size(), max_rules));
    }
    for (const auto& item : *items) {
        auto& rule = policy.exclusive.emplace_back();
        auto done = item.read_section({
            {"partitions",
             [&](const Value& list) {
                 return store(rule.partitions, read_partition_list(list, site));
             }},
            {"when",
             [&](const Value& word) {
                 return store(rule.when, word.one_of<When>({{"multi-node", When::multi_node},
                                                            {"always", When::always}}));
             }},
        });
        if (!done) return done;
        if (item.entries()->empty()) {
            return item.error(
                "this exclusive rule is empty; give it 'partitions' or 'when', or remove it");
        }
    }
    return {};
}

}  // namespace espalier
