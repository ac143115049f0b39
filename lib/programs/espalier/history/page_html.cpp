// SPDX-License-Identifier: GPL-2.0-or-later
#include <fmt/format.h>

#include "programs/espalier/history/page.hpp"
#include "programs/espalier/markup.hpp"
#include "programs/espalier/version.hpp"

namespace espalier::cli {
namespace {

constexpr std::string_view head = R"(<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<style>
body { max-width: 980px; margin: 0 auto; padding: 36px 24px; color: #27313d; background: #fff;
  font: 15px/1.55 system-ui, "Segoe UI", Helvetica, Arial, sans-serif; overflow-wrap: break-word }
h1 { margin: 0; font-size: 28px; line-height: 1.2 }
h2 { margin: 36px 0 4px; padding-top: 18px; border-top: 1px solid #dde3ea; font-size: 19px }
p { margin: 6px 0 }
.scope, .explanation, summary, footer { color: #5b6877 }
.finding { font-size: 16px }
.figures, .charts { display: flex; flex-wrap: wrap; gap: 16px 20px; margin: 18px 0 }
.figures div { flex: 1 1 auto; width: min-content; min-width: 170px; padding: 14px 18px; border-radius: 8px; background: #f1f4f8 }
.figures b { display: block; font-size: 26px; line-height: 1.3; white-space: nowrap }
figure { flex: 1 1 400px; max-width: 640px; margin: 0 }
figure.wide { max-width: none }
figcaption { font-weight: 600 }
svg { width: 100%; font-size: 13px; fill: #27313d }
.good { fill: #1f7a68 } .bad { fill: #d9731f } .plain { fill: #46628a } .pale { fill: #aebdd1 }
.table { overflow-x: auto }
table { width: 100%; margin: 8px 0; border-collapse: collapse; font-size: 14px }
th, td { padding: 5px 10px; border-bottom: 1px solid #e9edf2; text-align: left }
th { color: #5b6877; font-weight: 600; vertical-align: bottom }
.number { text-align: right; font-variant-numeric: tabular-nums }
td.number { white-space: nowrap }
ul { padding-left: 20px; font-size: 14px }
li { margin: 4px 0 }
footer { margin-top: 36px; font-size: 13px }
@media print { body { padding: 0 } section { break-inside: avoid } }
</style>
)";

std::string element(std::string_view tag, std::string_view kind, std::string_view text) {
    return fmt::format("<{0}{1}>{2}</{0}>\n", tag,
                       kind.empty() ? "" : fmt::format(" class=\"{}\"", kind), xml(text, 1000));
}

std::string table_html(const Table& table) {
    const auto row_html = [&](const Table::Row& row, std::string_view tag) {
        std::string html = "<tr>";
        for (std::size_t at = 0; at < row.size(); ++at)
            html += element(tag, at < table.text_columns ? "" : "number", row[at]);
        return html + "</tr>\n";
    };
    auto html = "<div class=\"table\"><table>\n" + row_html(table.header, "th");
    for (const auto& row : table.rows) html += row_html(row, "td");
    return html + "</table></div>\n";
}

std::string section_html(const Section& section) {
    auto html = "<section>\n" + element("h2", "", section.title);
    if (!section.explanation.empty()) html += element("p", "explanation", section.explanation);
    std::string charts;
    for (const auto& chart : section.charts) {
        charts += fmt::format("<figure{}>{}{}</figure>\n",
                              chart.kind == Chart::Kind::timeline ? " class=\"wide\"" : "",
                              element("figcaption", "", chart.title), as_svg(chart));
    }
    if (!charts.empty()) html += "<div class=\"charts\">" + charts + "</div>\n";
    if (section.folds_table) {
        html +=
            "<details><summary>The figures</summary>" + table_html(section.table) + "</details>\n";
    } else if (!section.table.rows.empty()) {
        html += table_html(section.table);
    }
    std::string notes;
    for (const auto& note : section.notes) notes += element("li", "", note);
    if (!notes.empty()) html += "<ul>" + notes + "</ul>\n";
    return html + "</section>\n";
}

}  // namespace

std::string as_html(const Page& page) {
    auto html = std::string(head) + element("title", "", page.title) + "</head>\n<body>\n" +
                element("h1", "", page.title) + element("p", "scope", page.scope) +
                "<div class=\"figures\">\n";
    for (const auto& [value, meaning] : page.figures)
        html += fmt::format("<div>{}{}</div>\n", element("b", "", value), xml(meaning));
    html += "</div>\n";
    for (const auto& finding : page.findings) html += element("p", "finding", finding);
    html += element("p", "explanation", page.background);
    for (const auto& section : page.sections) html += section_html(section);
    return html + element("footer", "", "Made by " + version_line()) + "</body>\n</html>\n";
}

}  // namespace espalier::cli
