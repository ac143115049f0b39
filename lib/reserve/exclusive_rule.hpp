// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <string>
#include <vector>

namespace espalier {

// One entry of `exclusive:`.
struct ExclusiveRule {
    enum class When { multi_node, always };

    std::vector<std::string> partitions;  // empty: all
    When when = When::always;

    bool operator==(const ExclusiveRule&) const = default;
};

}  // namespace espalier
