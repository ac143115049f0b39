// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <charconv>
#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace espalier {

// Someone's text, safe for a log line or a terminal: control characters escaped, length capped.
std::string printable(std::string_view text);
std::string printable(std::string_view text, std::size_t max_length);

// A file's name for a message: escaped like printable(), but never cut short.
std::string printable_path(std::string_view path);

// ASCII only, so that the result does not depend on the locale.
std::string lowercase(std::string_view text);

std::vector<std::string_view> split(std::string_view text, char separator);

bool is_digits(std::string_view text);

// Decimal digits and nothing else; unset if they do not fit in T.
template <typename T>
std::optional<T> parse_digits(std::string_view text) {
    T value{};
    if (!is_digits(text) ||
        std::from_chars(text.data(), text.data() + text.size(), value).ec != std::errc{}) {
        return std::nullopt;
    }
    return value;
}

}  // namespace espalier
