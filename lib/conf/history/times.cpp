// SPDX-License-Identifier: GPL-2.0-or-later
#include "conf/history/times.hpp"

#include <array>
#include <chrono>
#include <unordered_map>

#include "base/text.hpp"

namespace espalier {
namespace {

constexpr std::time_t minute = 60;
constexpr std::time_t hour = 60 * minute;
constexpr std::time_t day = 24 * hour;

// mktime() looks at the time zone's file on each call, and a history has millions of times.
std::time_t start_of_hour(int year, int month, int day_of_month, int hour_of_day) {
    thread_local std::unordered_map<int, std::time_t> known;
    const auto [found, is_new] =
        known.try_emplace(((year * 13 + month) * 32 + day_of_month) * 24 + hour_of_day);
    if (is_new) {
        std::tm local{};
        local.tm_year = year - 1900;
        local.tm_mon = month - 1;
        local.tm_mday = day_of_month;
        local.tm_hour = hour_of_day;
        local.tm_isdst = -1;
        found->second = std::mktime(&local);
    }
    return found->second;
}

}  // namespace

std::optional<std::time_t> parse_moment(std::string_view text) {
    if (const auto seconds = parse_digits<std::time_t>(text))
        return *seconds <= latest_time ? seconds : std::nullopt;
    constexpr std::string_view form = "0000-00-00T00:00:00";
    if (text.size() != 10 && text.size() != 16 && text.size() != form.size()) return std::nullopt;
    std::array<int, 6> parts{};
    for (std::size_t at = 0, part = 0; at < text.size(); ++at) {
        if (form[at] == '0' && text[at] >= '0' && text[at] <= '9') {
            parts.at(part) = parts.at(part) * 10 + (text[at] - '0');
        } else if (text[at] == form[at] || (form[at] == 'T' && text[at] == ' ')) {
            ++part;
        } else {
            return std::nullopt;
        }
    }
    const auto [year, month, day_of_month, hours, minutes, seconds] = parts;
    const bool is_date = (std::chrono::year(year) / month / day_of_month).ok();
    if (!is_date || year < 1970 || year > 2200 || hours > 23 || minutes > 59 || seconds > 60)
        return std::nullopt;
    return start_of_hour(year, month, day_of_month, hours) + minutes * minute + seconds;
}

std::optional<std::time_t> parse_moment(std::string_view text, std::time_t now) {
    constexpr std::string_view before = "now-";
    if (text == "now") return now;
    if (!text.starts_with(before)) return parse_moment(text);
    text.remove_prefix(before.size());
    const auto digits = text.substr(0, text.find_first_not_of("0123456789"));
    const auto count = parse_digits<std::uint32_t>(digits);
    constexpr std::array<std::pair<std::string_view, std::time_t>, 5> units{
        {{"seconds", 1}, {"minutes", minute}, {"hours", hour}, {"days", day}, {"weeks", 7 * day}}};
    for (const auto& [name, length] : units) {
        if (count && name.starts_with(text.substr(digits.size())))
            return std::max<std::time_t>(0, now - *count * length);
    }
    return std::nullopt;
}

std::optional<std::time_t> parse_elapsed(std::string_view text) {
    std::time_t days = 0;
    if (const auto dash = text.find('-'); dash != text.npos) {
        const auto count = parse_digits<std::uint16_t>(text.substr(0, dash));
        if (!count) return std::nullopt;
        days = *count;
        text.remove_prefix(dash + 1);
    }
    const auto clock = split(text, ':');
    if (clock.size() < 2 || clock.size() > 3) return std::nullopt;
    std::time_t seconds = 0;
    for (const auto digits : clock) {
        const auto count = parse_digits<std::uint16_t>(digits);
        if (!count) return std::nullopt;
        seconds = seconds * 60 + *count;
    }
    return days * day + seconds;
}

}  // namespace espalier
