// SPDX-License-Identifier: GPL-2.0-or-later
#include "conf/history/swf.hpp"

#include <fmt/format.h>

#include <array>
#include <cmath>

#include "base/text.hpp"
#include "conf/conf_lines.hpp"
#include "conf/history/times.hpp"

namespace espalier {
namespace {

constexpr std::size_t field_count = 18;
enum Field { submit = 1, wait, run, processors, processors_asked = 7, limit, user = 11 };

}  // namespace

Result<HistoryRow> parse_swf_row(std::string_view line, std::time_t origin) {
    std::array<std::string_view, field_count> words;
    std::array<std::time_t, field_count> numbers{};  // -1 for what is not known
    line = trimmed(line.substr(0, line.find(';')));
    for (std::size_t at = 0; at < field_count; ++at) {
        const auto word = words.at(at) = line.substr(0, line.find_first_of(" \t"));
        if (word.empty()) return failure(fmt::format("it has {} of {} fields", at, field_count));
        line = trimmed(line.substr(word.size()));
        double number = 0;
        const auto [stop, error] = std::from_chars(word.begin(), word.end(), number);
        if (error != std::errc{} || stop != word.end() || !std::isfinite(number))
            return failure(fmt::format("field {} is '{}', not a number", at + 1, printable(word)));
        numbers.at(at) = std::llround(std::clamp<double>(number, -1, latest_time));
    }
    if (!line.empty()) return failure(fmt::format("it has more than {} fields", field_count));

    const auto cpus = numbers[processors] > 0 ? numbers[processors] : numbers[processors_asked];
    if (numbers[submit] < 0 || numbers[run] <= 0 || cpus <= 0)
        return HistoryRow{.kind = HistoryRow::Kind::never_started};
    const auto queued = origin + numbers[submit];
    const auto start = queued + std::max<std::time_t>(numbers[wait], 0);
    return HistoryRow{.id = words[0],
                      .user = words[user],
                      .ending = HistoryRow::Ending::for_good,
                      .queued = queued,
                      .start = start,
                      .end = start + numbers[run],
                      .limit = numbers[limit] > 0 ? std::optional(numbers[limit]) : std::nullopt,
                      .cpus = static_cast<std::uint32_t>(std::min<std::time_t>(cpus, INT32_MAX))};
}

std::optional<std::time_t> swf_origin_in(std::string_view line) {
    const auto parts = split(line.substr(1), ':');
    if (parts.size() != 2 || lowercase(trimmed(parts[0])) != "unixstarttime") return std::nullopt;
    return parse_moment(trimmed(parts[1]));
}

}  // namespace espalier
