// SPDX-License-Identifier: GPL-2.0-or-later
#include <fmt/format.h>

#include <algorithm>

#include "base/text.hpp"
#include "programs/espalier/history/page.hpp"
#include "programs/espalier/terminal.hpp"

namespace espalier::cli {
namespace {

constexpr std::size_t line_width = 100;

std::string wrapped(std::string_view text, std::string_view bullet = "") {
    std::string lines;
    std::string line(bullet);
    const auto safe = escaped(text);
    for (const auto word : split(safe, ' ')) {
        if (line.size() > bullet.size() && line.size() + word.size() >= line_width) {
            lines += line + '\n';
            line.assign(bullet.size(), ' ');
        }
        line.append(line.size() > bullet.size() ? " " : "").append(word);
    }
    return lines + line + '\n';
}

std::string table_text(const Table& table) {
    auto rows = table.rows;
    rows.insert(rows.begin(), table.header);
    std::vector<std::size_t> widths(table.header.size());
    for (auto& row : rows) {
        for (std::size_t at = 0; at < row.size(); ++at) {
            row[at] = printable(row[at], 60);
            widths[at] = std::max(widths[at], row[at].size());
        }
    }
    std::string text;
    for (const auto& row : rows) {
        for (std::size_t at = 0; at < row.size(); ++at) {
            text += at < table.text_columns ? fmt::format("  {:<{}}", row[at], widths[at])
                                            : fmt::format("  {:>{}}", row[at], widths[at]);
        }
        text += '\n';
    }
    return text;
}

}  // namespace

std::string as_text(const Page& page) {
    auto text = wrapped(page.scope) + '\n';
    for (const auto& finding : page.findings) text += wrapped(finding);
    for (const auto& section : page.sections) {
        if (section.table.rows.empty() && section.notes.empty()) continue;
        text += fmt::format("\n{}\n", painted(escaped(section.title), Colour::bold));
        if (!section.table.rows.empty()) text += table_text(section.table);
        for (const auto& note : section.notes) text += wrapped(note, "  - ");
    }
    return text;
}

}  // namespace espalier::cli
