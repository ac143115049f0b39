// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <initializer_list>

#include "job/span.hpp"

// A level of the switch tree, as users write it in any option.

namespace espalier {

// Reads "leaf", a number or one of the site's names. Where those are not known, `names` is null
// and any well-formed name gives 0. An error also suggests the option's `other_words`.
Result<unsigned> parse_level(std::string_view text, const LevelNames* names,
                             std::initializer_list<std::string_view> other_words);

// By name if it has one, else by number.
std::string format_level(unsigned level, const LevelNames& names);

}  // namespace espalier
