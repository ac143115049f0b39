// SPDX-License-Identifier: GPL-2.0-or-later
#include "schedule/prediction/features.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/text.hpp"

namespace espalier {

std::vector<std::string> alternatives_in(std::string_view constraint) {
    const auto open = constraint.find('[');
    const auto close = constraint.find(']', open);
    if (close == constraint.npos || counts_features(constraint)) return {std::string(constraint)};
    std::vector<std::string> alternatives;
    auto start = open + 1;
    int depth = 0;
    for (auto at = start; at <= close; ++at) {
        depth += static_cast<int>(constraint[at] == '(') - static_cast<int>(constraint[at] == ')');
        if (at < close && (constraint[at] != '|' || depth > 0)) continue;
        alternatives.push_back(fmt::format("{}{}{}", constraint.substr(0, open),
                                           constraint.substr(start, at - start),
                                           constraint.substr(close + 1)));
        start = at + 1;
    }
    return alternatives;
}

bool has_features(std::string_view features, std::string_view constraint) {
    if (constraint.empty()) return true;
    struct Group {
        bool value = true;
        bool next_is_or = false;
    };
    std::vector<Group> groups(1);
    const auto join = [&](bool value) {
        auto& group = groups.back();
        group.value = group.next_is_or ? group.value || value : group.value && value;
    };
    const auto have = split(features, ',');
    while (!constraint.empty()) {
        const auto length = std::min(constraint.find_first_of("&,|()[] "), constraint.size());
        const auto word = constraint.substr(0, std::max<std::size_t>(length, 1));
        constraint.remove_prefix(word.size());
        if (length > 0) {
            join(counts_features(word) || std::ranges::count(have, word) > 0);
        } else if (word == "(" || word == "[") {
            groups.emplace_back();
        } else if (word == ")" || word == "]") {
            if (groups.size() == 1) return false;
            const bool value = groups.back().value;
            groups.pop_back();
            join(value);
        } else if (word != " ") {
            groups.back().next_is_or = word == "|";
        }
    }
    return groups.size() == 1 && groups.back().value;
}

}  // namespace espalier
