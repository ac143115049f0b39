// SPDX-License-Identifier: GPL-2.0-or-later
#include "job/levels.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/suggest.hpp"
#include "base/text.hpp"

namespace espalier {
namespace {

constexpr std::size_t max_level_name_length = 32;

bool is_name(std::string_view word) {
    const auto is_letter = [](char c) { return c >= 'a' && c <= 'z'; };
    return !word.empty() && word.size() <= max_level_name_length && is_letter(word.front()) &&
           std::ranges::all_of(word, [&](char c) {
               return is_letter(c) || (c >= '0' && c <= '9') || c == '-' || c == '_';
           });
}

}  // namespace

Result<unsigned> parse_level(std::string_view text, const LevelNames* names,
                             std::initializer_list<std::string_view> other_words) {
    const auto word = lowercase(text);
    if (word == "leaf") return 1U;
    if (const auto number = parse_digits<unsigned>(word); number && *number > 0) return *number;
    if (names == nullptr) {
        if (is_name(word)) return 0U;
    } else if (const auto found = std::ranges::find(*names, word, lowercase);
               found != names->end()) {
        return static_cast<unsigned>(found - names->begin()) + 1;
    }

    std::vector<std::string> choices = names != nullptr ? *names : LevelNames{};
    if (choices.empty() || choices.front() != "leaf") choices.insert(choices.begin(), "leaf");
    if (names == nullptr) choices.emplace_back("one of the site's level names");
    choices.insert(choices.end(), other_words.begin(), other_words.end());
    choices.emplace_back("a number from 1");
    if (text.empty()) return failure("the level is missing; use " + list_choices(choices));
    return failure(fmt::format("unknown level '{}'; {}", printable(text), suggest(text, choices)));
}

std::string format_level(unsigned level, const LevelNames& names) {
    auto name = level_name(level, names);
    return name.empty() ? std::to_string(level) : name;
}

std::string level_name(unsigned level, const LevelNames& names) {
    if (level >= 1 && level <= names.size()) return names[level - 1];
    return level == 1 ? "leaf" : "";
}

Result<void> check_level_name(std::string_view name, const LevelNames& lower_levels) {
    if (!is_name(name)) {
        return failure(fmt::format(
            "'{}' cannot name a level; use a letter followed by letters, digits, '-' or '_', {} "
            "characters at most",
            printable(name), max_level_name_length));
    }
    if (name == "best" || name == "none") {
        return failure(
            fmt::format("'{}' has its own meaning in --span; choose another name", name));
    }
    if (std::ranges::find(lower_levels, name) != lower_levels.end()) {
        return failure(fmt::format("two levels are named '{}'; give each its own name", name));
    }
    if (name == "leaf" && !lower_levels.empty()) {
        return failure("'leaf' always means level 1; list the levels from the leaves up");
    }
    return {};
}

}  // namespace espalier
