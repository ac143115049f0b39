// SPDX-License-Identifier: GPL-2.0-or-later
#include "job/span.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/suggest.hpp"
#include "base/text.hpp"
#include "job/wait.hpp"

namespace espalier {
namespace {

constexpr std::size_t max_span_length = 64;
constexpr std::size_t max_level_name_length = 32;

bool is_name(std::string_view word) {
    const auto is_letter = [](char c) { return c >= 'a' && c <= 'z'; };
    return !word.empty() && word.size() <= max_level_name_length && is_letter(word.front()) &&
           std::ranges::all_of(word, [&](char c) {
               return is_letter(c) || (c >= '0' && c <= '9') || c == '-' || c == '_';
           });
}

// `names` is null where the site's names are not known.
tl::unexpected<Error> unknown_level(std::string_view text, const LevelNames* names) {
    std::vector<std::string> choices = names != nullptr ? *names : LevelNames{};
    if (choices.empty() || choices.front() != "leaf") choices.insert(choices.begin(), "leaf");
    if (names == nullptr) choices.emplace_back("one of the site's level names");
    choices.insert(choices.end(), {"best", "none", "a number from 1"});
    if (text.empty()) return failure("the level is missing; use " + list_choices(choices));
    return failure(fmt::format("unknown level '{}'; {}", printable(text), suggest(text, choices)));
}

Result<Span> parse_level(std::string_view text, const LevelNames* names) {
    const auto at_level = [](unsigned level) { return Span{Span::Kind::level, level, {}}; };
    const auto word = lowercase(text);
    if (word == "none") return Span{};
    if (word == "best") return Span{Span::Kind::best, 0, {}};
    if (word == "leaf") return at_level(1);
    if (const auto number = parse_digits<unsigned>(word); number && *number > 0) {
        return at_level(*number);
    }
    if (names == nullptr) {
        if (is_name(word)) return at_level(1);
    } else if (const auto found = std::ranges::find(*names, word, lowercase);
               found != names->end()) {
        return at_level(static_cast<unsigned>(found - names->begin()) + 1);
    }
    return unknown_level(text, names);
}

Result<Span> parse(std::string_view text, const LevelNames* names) {
    if (text.size() > max_span_length) {
        return failure(fmt::format(
            "the span is too long; write LEVEL[@WAIT] in at most {} characters", max_span_length));
    }
    const auto at = text.find('@');
    auto span = parse_level(text.substr(0, at), names);
    if (!span || at == text.npos) return span;
    if (span->kind == Span::Kind::none) {
        return failure("'none' has nothing to wait for; leave the wait out, or name a level");
    }
    const auto wait = parse_wait(text.substr(at + 1));
    if (!wait) return tl::unexpected(wait.error());
    span->wait = *wait;
    return span;
}

}  // namespace

Result<Span> parse_span(std::string_view text, const LevelNames& names) {
    return parse(text, &names);
}

Result<void> check_span_syntax(std::string_view text) {
    if (const auto span = parse(text, nullptr); !span) return tl::unexpected(span.error());
    return {};
}

std::string format_span(const Span& span, const LevelNames& names) {
    if (span.kind == Span::Kind::none) return "none";
    auto text = span.kind == Span::Kind::best ? "best" : level_name(span.level, names);
    if (text.empty()) text = std::to_string(span.level);
    if (span.wait) text += '@' + format_wait(*span.wait);
    return text;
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
