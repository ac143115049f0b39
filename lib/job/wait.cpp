// SPDX-License-Identifier: GPL-2.0-or-later
#include "job/wait.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <vector>

#include "base/text.hpp"

namespace espalier {
namespace {

using std::chrono::seconds;

constexpr seconds minute = std::chrono::minutes{1};
constexpr seconds hour = std::chrono::hours{1};
constexpr seconds day = std::chrono::days{1};

struct Field {
    std::string_view digits;
    seconds unit;
};

// Empty if the text has none of Slurm's forms.
std::vector<Field> fields_of(std::string_view text) {
    constexpr std::array clock_units{hour, minute, seconds{1}};
    std::vector<Field> fields;
    if (const auto dash = text.find('-'); dash != text.npos) {
        fields.push_back({text.substr(0, dash), day});
        text.remove_prefix(dash + 1);
    }
    const auto clock = split(text, ':');
    if (clock.size() > clock_units.size()) return {};
    const bool starts_with_hours = !fields.empty() || clock.size() == clock_units.size();
    std::size_t unit = starts_with_hours ? 0 : 1;
    for (const auto digits : clock) fields.push_back({digits, clock_units.at(unit++)});
    if (!std::ranges::all_of(fields, is_digits, &Field::digits)) return {};
    return fields;
}

}  // namespace

Result<std::optional<seconds>> parse_wait(std::string_view text) {
    const auto word = lowercase(text);
    if (word == "infinite" || word == "unlimited" || word == "-1") return std::optional<seconds>{};

    const auto fields = fields_of(text);
    if (fields.empty()) {
        return failure(fmt::format(
            "'{}' is not a valid wait; use minutes, M:S, H:M:S, D-H, D-H:M, D-H:M:S or unlimited",
            printable(text)));
    }
    seconds total{0};
    for (const auto& field : fields) {
        const auto count = parse_digits<std::uint32_t>(field.digits);
        if (count) total += *count * field.unit;
        if (!count || total > longest_wait) {
            return failure(
                fmt::format("the wait '{}' is too long; use at most {} days, or unlimited",
                            printable(text), longest_wait / day));
        }
    }
    return total;
}

std::string format_wait(seconds wait) {
    const auto days = wait / day;
    const auto hours = wait % day / hour;
    const auto minutes = wait % hour / minute;
    const auto rest = (wait % minute).count();
    if (days > 0) return fmt::format("{}-{:02}:{:02}:{:02}", days, hours, minutes, rest);
    if (hours > 0) return fmt::format("{}:{:02}:{:02}", hours, minutes, rest);
    return fmt::format("{}:{:02}", minutes, rest);
}

Result<std::optional<std::chrono::seconds>> parse_wait_limit(std::string_view text) {
    return parse_wait(lowercase(text) == "none" ? "unlimited" : text);
}

}  // namespace espalier
