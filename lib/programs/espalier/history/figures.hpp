// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include "programs/espalier/history/page.hpp"
#include "programs/espalier/history/study.hpp"
#include "programs/espalier/report.hpp"
#include "schedule/history/locality.hpp"

// What `report` and `replay` say in the same words.

namespace espalier::cli {

std::string number(std::size_t count);  // "12,345"
std::string amount(double hours);       // likewise, with a decimal if it is small
std::string percent(double share);      // "12.3 %", or "-" for NaN
std::string duration(double seconds);   // "45 s", "12.5 min", "3.2 h"

// From 0 to 1; NaN of nothing.
double share_of_jobs(const Locality& locality, Locality::Amount Locality::*part);
double share_of_hours(const Locality& locality, Locality::Amount Locality::*part);

// Each adds to what comes first.
Fields with_locality(Fields fields, const Locality& locality);
Table::Row with_locality(Table::Row row, const Locality& locality);
Table::Row with_locality_header(Table::Row header);

// With the scope and the background.
Page page_about(const Study& study, std::string title);

// Adds what was assumed and left out, and prints or writes it as the call asks.
Result<Status> publish(const Call& call, const Study& study, Page page, Fields fields,
                       std::vector<std::string> assumptions);

}  // namespace espalier::cli
