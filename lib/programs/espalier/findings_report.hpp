// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include "conf/finding.hpp"
#include "programs/espalier/report.hpp"

namespace espalier::cli {

// By file, in the order in which the files first came up, and then by line.
std::vector<Finding> in_reading_order(const Findings& findings);

List findings_as_list(const Findings& findings);

void print_findings(const Findings& findings);

}  // namespace espalier::cli
