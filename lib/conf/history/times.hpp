// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <ctime>
#include <optional>
#include <string_view>

namespace espalier {

// Far enough for any history, and so near that sums of times cannot overflow.
inline constexpr std::time_t latest_time = std::time_t{1} << 33;

// YYYY-MM-DD[THH:MM[:SS]] in local time, with a blank for the T if need be, or seconds since 1970.
std::optional<std::time_t> parse_moment(std::string_view text);

// Also "now", and Slurm's "now-3days" with seconds, minutes, hours, days or weeks.
std::optional<std::time_t> parse_moment(std::string_view text, std::time_t now);

// [D-][HH:]MM:SS, as sacct prints a length of time.
std::optional<std::time_t> parse_elapsed(std::string_view text);

}  // namespace espalier
