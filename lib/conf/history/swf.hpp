// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include "base/error.hpp"
#include "conf/history/row.hpp"

// The Standard Workload Format of the Parallel Workloads Archive: a job is a line of 18 numbers.

namespace espalier {

// Its times count from `origin`.
Result<HistoryRow> parse_swf_row(std::string_view line, std::time_t origin);

// Set if the line is the comment that gives the origin.
std::optional<std::time_t> swf_origin_in(std::string_view line);

}  // namespace espalier
