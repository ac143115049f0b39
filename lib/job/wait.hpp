// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <chrono>
#include <optional>
#include <string>
#include <string_view>

#include "base/error.hpp"

namespace espalier {

// Fits the 32 bits in which Slurm counts seconds.
inline constexpr std::chrono::seconds longest_wait = std::chrono::days{10'000};

// Reads a length of time as Slurm's --time does. Unset: the wait never ends.
Result<std::optional<std::chrono::seconds>> parse_wait(std::string_view text);

// "0:10", "4:00:00", "2-00:00:00".
std::string format_wait(std::chrono::seconds wait);

// For the policy's limits, where "none" means unlimited too.
Result<std::optional<std::chrono::seconds>> parse_wait_limit(std::string_view text);

}  // namespace espalier
