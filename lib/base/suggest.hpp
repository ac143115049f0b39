// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace espalier {

// "a, b or c"; a long list is cut short.
std::string list_choices(const std::vector<std::string>& choices);

// The one that `word` is most likely a misspelling of; null if none is close.
const std::string* nearest_choice(std::string_view word, const std::vector<std::string>& choices);

// The remedy for a word that is none of `choices`: the nearest if one is close, and the list.
std::string suggest(std::string_view word, const std::vector<std::string>& choices);

}  // namespace espalier
