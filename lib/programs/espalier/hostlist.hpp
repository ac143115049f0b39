// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include "base/error.hpp"
#include "conf/reader_support.hpp"

// Slurm's own hostlists. They need neither a slurm.conf nor a controller.

namespace espalier::cli {

inline constexpr std::size_t max_hostlist_names = 1'000'000;
inline constexpr std::size_t max_name_length = 255;

// Refuses what Slurm would misread, and what is past the limits before expanding any of it.
Result<Names> expand_hostlist(std::string_view hostlist);

// Some number past the limit if it has more. What is no range counts as nothing.
std::uint64_t count_in_hostlist(std::string_view hostlist);

// Splits it into hostlists of one range each: "n[1-4,7]" into "n[1-4]" and "n[7]".
Result<Names> ranges_in_hostlist(std::string_view hostlist);

// Keeps the order.
std::string compress_hostlist(std::span<const std::string> names);

// Compares runs of digits as numbers: n2 comes before n10.
bool in_natural_order(const std::string& left, const std::string& right);

}  // namespace espalier::cli
