// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <algorithm>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace espalier {

// One entry of `exclusive:`.
struct ExclusiveRule {
    enum class When { multi_node, always };

    std::vector<std::string> partitions;  // empty: all
    When when = When::always;

    bool operator==(const ExclusiveRule&) const = default;
};

// The stronger of the rules that cover a partition.
inline std::optional<ExclusiveRule::When> exclusive_when(const std::vector<ExclusiveRule>& rules,
                                                         std::string_view partition) {
    std::optional<ExclusiveRule::When> when;
    for (const auto& rule : rules) {
        if (rule.partitions.empty() || std::ranges::count(rule.partitions, partition) > 0) {
            when = std::max(when, std::optional(rule.when));
        }
    }
    return when;
}

}  // namespace espalier
