// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <array>
#include <map>

#include "base/suggest.hpp"
#include "base/text.hpp"
#include "conf/finding.hpp"
#include "conf/reader_support.hpp"

namespace espalier::testing {

// Files by their paths. Hostlists are names with commas; "*N" counts as N names.
inline ReaderSupport files(const std::map<std::string, std::string>& texts) {
    return {
        .read_file = [texts](const std::string& path) -> tl::expected<std::string, std::string> {
            if (!texts.contains(path)) return tl::unexpected<std::string>("cannot read it");
            return texts.at(path);
        },
        .expand = [](std::string_view list) -> tl::expected<Names, std::string> {
            const auto names = split(list, ',');
            return Names(names.begin(), names.end());
        },
        .compress = [](auto names) { return fmt::format("{}", fmt::join(names, ",")); },
        .suggest = suggest,
        .count = [](std::string_view list) -> std::uint64_t {
            if (!list.starts_with('*')) return split(list, ',').size();
            return parse_digits<std::uint64_t>(list.substr(1)).value_or(0);
        }};
}

// A line for each, as the command prints them.
inline std::string text_of(const Findings& findings) {
    constexpr std::array labels{"error", "warning", "note"};
    std::string text;
    for (const auto& [severity, where, message] : findings.all()) {
        text += fmt::format("{}:{}: {}: {}\n", where.file, where.line,
                            labels.at(static_cast<int>(severity)), message);
    }
    return text;
}

}  // namespace espalier::testing
