// SPDX-License-Identifier: GPL-2.0-or-later
#include "job/span.hpp"

#include <fmt/format.h>

#include "base/text.hpp"
#include "job/levels.hpp"
#include "job/wait.hpp"

namespace espalier {
namespace {

constexpr std::size_t max_span_length = 64;

Result<Span> parse_limit(std::string_view text, const LevelNames* names) {
    const auto word = lowercase(text);
    if (word == "none") return Span{};
    if (word == "best") return Span{Span::Kind::best, 0, {}};
    return parse_level(text, names, {"best", "none"}).map([](unsigned level) {
        return Span{Span::Kind::level, level, {}};
    });
}

Result<Span> parse(std::string_view text, const LevelNames* names) {
    if (text.size() > max_span_length) {
        return failure(fmt::format(
            "the span is too long; write LEVEL[@WAIT] in at most {} characters", max_span_length));
    }
    const auto at = text.find('@');
    auto span = parse_limit(text.substr(0, at), names);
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
    auto text = span.kind == Span::Kind::best ? "best" : format_level(span.level, names);
    if (span.wait) text += '@' + format_wait(*span.wait);
    return text;
}

}  // namespace espalier
