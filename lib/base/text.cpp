// SPDX-License-Identifier: GPL-2.0-or-later
#include "base/text.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace espalier {

std::string printable(std::string_view text) {
    constexpr std::size_t enough_to_recognise = 64;
    return printable(text, enough_to_recognise);
}

std::string printable(std::string_view text, std::size_t max_length) {
    std::string shown;
    for (const char c : text.substr(0, max_length)) {
        // Escaping all but ASCII also shows up look-alikes, such as a no-break space.
        if (c >= ' ' && c <= '~') {
            shown += c;
        } else {
            shown += fmt::format("\\x{:02x}", static_cast<unsigned char>(c));
        }
    }
    if (text.size() > max_length) shown += "...";
    return shown;
}

std::string printable_path(std::string_view path) {
    return printable(path, path.size());
}

std::string lowercase(std::string_view text) {
    std::string lower(text);
    for (char& c : lower) {
        if (c >= 'A' && c <= 'Z') c = static_cast<char>(c - 'A' + 'a');
    }
    return lower;
}

std::vector<std::string_view> split(std::string_view text, char separator) {
    std::vector<std::string_view> parts;
    for (auto end = text.find(separator); end != text.npos; end = text.find(separator)) {
        parts.push_back(text.substr(0, end));
        text.remove_prefix(end + 1);
    }
    parts.push_back(text);
    return parts;
}

bool is_digits(std::string_view text) {
    return !text.empty() && std::ranges::all_of(text, [](char c) { return c >= '0' && c <= '9'; });
}

}  // namespace espalier
