// SPDX-License-Identifier: GPL-2.0-or-later
#include "programs/espalier/findings_report.hpp"

#include <fmt/format.h>

#include <array>
#include <map>

#include "programs/espalier/input.hpp"
#include "programs/espalier/terminal.hpp"

namespace espalier::cli {

std::vector<Finding> in_reading_order(const Findings& findings) {
    auto sorted = findings.all();
    std::map<std::string, std::size_t> rank;
    for (const auto& each : sorted) rank.try_emplace(each.where.file, rank.size());
    std::ranges::stable_sort(sorted, {}, [&](const Finding& each) {
        return std::pair(rank.at(each.where.file), each.where.line);
    });
    return sorted;
}

List findings_as_list(const Findings& findings) {
    constexpr std::array severities{"error", "warning", "note"};
    List list;
    for (const auto& [severity, where, message] : in_reading_order(findings)) {
        list.emplace_back(Fields{{"severity", severities.at(static_cast<int>(severity))},
                                 {"file", where.file},
                                 {"line", where.line > 0 ? Value(where.line) : Value()},
                                 {"message", message}});
    }
    return list;
}

void print_findings(const Findings& findings) {
    constexpr std::array colours{Colour::red, Colour::yellow, Colour::cyan};
    for (const auto& each : in_reading_order(findings)) {
        fmt::print("{}\n", painted(describe(each), colours.at(static_cast<int>(each.severity))));
    }
    if (findings.left_out() > 0) fmt::print("and {} more\n", findings.left_out());
}

}  // namespace espalier::cli
