// SPDX-License-Identifier: GPL-2.0-or-later
#include "policy/policy.hpp"

#include <algorithm>

namespace espalier {

Span PlacementRules::span_for(const std::optional<Span>& asked) const {
    Span span = asked.value_or(default_span);
    if (!asked && !enabled) span = Span{};
    if (span.kind != Span::Kind::none && max_wait) {
        span.wait = std::min(span.wait.value_or(*max_wait), *max_wait);
    }
    return span;
}

const PlacementRules& Policy::rules_for(std::string_view partition) const {
    const auto found = placement_by_partition.find(partition);
    return found != placement_by_partition.end() ? found->second : placement;
}

}  // namespace espalier
