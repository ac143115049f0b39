// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <chrono>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/error.hpp"

namespace espalier {

// Names for the switch levels, from the leaves up.
using LevelNames = std::vector<std::string>;

// How far apart a job's nodes may be, and how long it waits for that.
struct Span {
    enum class Kind { none, best, level };

    Kind kind = Kind::none;
    unsigned level = 0;                        // for Kind::level; a leaf is 1
    std::optional<std::chrono::seconds> wait;  // without one the limit never lapses

    bool operator==(const Span&) const = default;
};

// Reads LEVEL[@WAIT].
Result<Span> parse_span(std::string_view text, const LevelNames& names);

// For hosts that may not have the policy: passes any well-formed level name.
Result<void> check_span_syntax(std::string_view text);

// The inverse of parse_span, with the level by name where it has one: "leaf@0:10".
std::string format_span(const Span& span, const LevelNames& names);

// The site's name for a level, else "leaf" for level 1, else empty.
std::string level_name(unsigned level, const LevelNames& names);

// Whether `name`, in lower case, may name the level above those in `lower_levels`.
Result<void> check_level_name(std::string_view name, const LevelNames& lower_levels);

}  // namespace espalier
