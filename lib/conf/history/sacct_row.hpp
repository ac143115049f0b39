// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include "conf/history/row.hpp"
#include "conf/history/sacct_header.hpp"

namespace espalier {

// The error names the value that makes no sense.
Result<HistoryRow> parse_sacct_row(std::string_view line, const SacctHeader& header);

}  // namespace espalier
