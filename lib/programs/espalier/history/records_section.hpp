// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include "programs/espalier/history/page.hpp"
#include "programs/espalier/report.hpp"
#include "schedule/history/records.hpp"

namespace espalier::cli {

// Waits for spans, pools' use and kills for memory. Both are empty where no job has a record.
std::vector<Section> records_sections(const Records& records);
Value records_value(const Records& records);

}  // namespace espalier::cli
