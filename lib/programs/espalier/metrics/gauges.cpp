// SPDX-License-Identifier: GPL-2.0-or-later
#include "programs/espalier/metrics/gauges.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.hpp"

namespace espalier::cli {
namespace {

// One byte that is not UTF-8 would make node_exporter drop the whole file.
std::string label_value(std::string_view name) {
    std::string text;
    for (const char c : printable(name, name.size())) {
        if (c == '"' || c == '\\') text += '\\';
        text += c;
    }
    return text;
}

std::string in_braces(const Labels& labels) {
    std::string text;
    for (const auto& [name, value] : labels)
        text += fmt::format("{}{}=\"{}\"", text.empty() ? '{' : ',', name, label_value(value));
    return text.empty() ? text : text + '}';
}

}  // namespace

void Gauges::add(std::string_view name, std::string_view help, Labels labels, std::uint64_t value) {
    const auto full_name = fmt::format("espalier_{}", name);
    auto gauge = std::ranges::find(gauges_, full_name, &Gauge::name);
    if (gauge == gauges_.end()) gauge = gauges_.insert(gauge, {full_name, std::string(help)});
    gauge->series.emplace_back(std::move(labels), value);
}

std::string Gauges::as_text() const {
    std::string text;
    for (const auto& [name, help, series] : gauges_) {
        text += fmt::format("# HELP {0} {1}\n# TYPE {0} gauge\n", name, help);
        for (const auto& [labels, value] : series)
            text += fmt::format("{}{} {}\n", name, in_braces(labels), value);
    }
    return text;
}

Fields Gauges::as_fields() const {
    Fields all;
    for (const auto& gauge : gauges_) {
        List series;
        for (const auto& [labels, value] : gauge.series) {
            Fields fields;
            for (const auto& [name, text] : labels) fields.push_back({name, text});
            fields.push_back({"value", value});
            series.emplace_back(std::move(fields));
        }
        all.push_back({gauge.name, std::move(series)});
    }
    return all;
}

}  // namespace espalier::cli
