// SPDX-License-Identifier: GPL-2.0-or-later
#include "conf/parser_answer.hpp"

#include <algorithm>
#include <array>

#include "base/text.hpp"
#include "conf/conf_lines.hpp"

namespace espalier {
namespace {

// Less "_parse_next_key: " and its like.
std::string_view without_function(std::string_view text) {
    const auto name = text.substr(0, text.find(": "));
    const bool is_function = name.size() < text.size() && name.find('_') != name.npos &&
                             name.find_first_of(" ./=") == name.npos;
    return is_function ? text.substr(name.size() + 2) : text;
}

void read_log(std::string_view text, Reading& reading) {
    using Level = LoggedLine::Level;
    constexpr std::array<std::pair<std::string_view, Level>, 3> labels{
        {{"fatal: ", Level::fatal}, {"error: ", Level::error}, {"warning: ", Level::warning}}};
    while (!text.empty()) {
        const auto line = take_line(text);
        for (const auto& [label, level] : labels) {
            // The program's name or a time may come first.
            const auto at = line.find(label);
            if (at == line.npos || (at > 0 && line.find(' ') + 1 != at)) continue;
            const auto message = without_function(trimmed(line.substr(at + label.size())));
            reading.log.push_back({.level = level, .text = std::string(message)});
            break;
        }
    }
}

ParserRecord read_fields(std::string_view text) {
    ParserRecord record;
    while (!text.empty()) {
        const auto line = take_line(text);
        const auto equals = line.find('=');
        if (equals != line.npos)
            record.fields.emplace(line.substr(0, equals), line.substr(equals + 1));
    }
    return record;
}

}  // namespace

const std::string& ParserRecord::text(std::string_view key) const {
    static const std::string none;
    const auto found = fields.find(key);
    return found != fields.end() ? found->second : none;
}

std::uint64_t ParserRecord::number(std::string_view key) const {
    return parse_digits<std::uint64_t>(text(key)).value_or(0);
}

std::span<const ParserRecord> ParserAnswer::all(std::string_view kind) const {
    const auto found = records.find(kind);
    if (found == records.end()) return {};
    return found->second;
}

std::vector<Reading> ParserAnswer::readings_of(std::string_view file) const {
    std::vector<Reading> some;
    std::ranges::copy_if(readings, std::back_inserter(some),
                         [&](const Reading& each) { return each.file == file; });
    return some;
}

void ParserAnswer::keep_only_faults_of_nodes_and_partitions() {
    std::erase_if(records["fault"], [](const auto& fault) { return fault.text("name").empty(); });
}

ParserAnswer read_parser_answer(std::string_view output) {
    ParserAnswer answer;
    auto& readings = answer.readings;
    bool is_record = true;
    for (auto part : split(output, '\0')) {
        is_record = !is_record;
        if (!is_record) {
            if (!readings.empty() && !readings.back().accepted) read_log(part, readings.back());
            continue;
        }
        const std::string kind(take_line(part));
        auto record = read_fields(part);
        if (kind == "begin") {
            readings.push_back({.file = record.text("file"), .node = record.text("node")});
        } else if (kind == "end" && !readings.empty()) {
            readings.back().accepted = true;
        } else {
            answer.records[kind].push_back(std::move(record));
        }
    }
    return answer;
}

}  // namespace espalier
