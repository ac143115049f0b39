// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <string>
#include <string_view>

#include "base/error.hpp"
#include "job/rank_order.hpp"

// The values of the options that bear on where a job runs, other than --span and --slice.

namespace espalier {

struct WholeNodes {
    bool fill = false;
    bool strict = false;

    bool operator==(const WholeNodes&) const = default;
};

Result<WholeNodes> parse_whole_nodes(std::string_view text);
std::string format_whole_nodes(const WholeNodes& whole);

// Returns it in lower case.
Result<std::string> parse_pool_name(std::string_view text);

inline constexpr std::size_t max_among_length = 4096;
// Returns it as it is. Which nodes it matches is settled at each attempt to start the job.
Result<std::string> parse_among(std::string_view text);

Result<RankOrder> parse_rank_order(std::string_view text);
std::string_view format_rank_order(RankOrder order);

// For --balance, which takes no value.
Result<bool> parse_flag(std::string_view text);

}  // namespace espalier
