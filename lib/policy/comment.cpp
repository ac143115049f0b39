// SPDX-License-Identifier: GPL-2.0-or-later
#include "policy/comment.hpp"

#include <fmt/chrono.h>
#include <fmt/format.h>

#include "policy/text.hpp"

namespace espalier {
namespace {

constexpr std::string_view signature = "espalier: ";
constexpr std::string_view waiting_for = "waiting for ";

std::string signed_comment(std::string_view text, const Span& span, const LevelNames& names) {
    if (span.kind == Span::Kind::none) return fmt::format("{}{}", signature, text);
    return fmt::format("{}{}; --span={}", signature, text, format_span(span, names));
}

}  // namespace

std::string describe_level(unsigned level, const LevelNames& names) {
    const auto name = level_name(level, names);
    return name.empty() ? fmt::format("level {}", level)
                        : fmt::format("level {} ({})", level, name);
}

std::string describe(const Footprint& footprint, const Fabric& fabric, const LevelNames& names) {
    const auto kind = level_name(footprint.level, names);
    return fmt::format("level {} ({} {}), {} {}, {} {}", footprint.level,
                       kind.empty() ? "switch" : kind, printable(fabric[footprint.top].name),
                       footprint.leaves, footprint.leaves == 1 ? "leaf" : "leaves", footprint.nodes,
                       footprint.nodes == 1 ? "node" : "nodes");
}

std::string placed_comment(const Footprint& footprint, const Fabric& fabric, const Span& span,
                           const LevelNames& names) {
    return signed_comment(describe(footprint, fabric, names), span, names);
}

std::string waiting_comment(const Waiting& waiting, const Span& span, const LevelNames& names) {
    std::string text(waiting_for);
    text += waiting.level ? describe_level(*waiting.level, names) : "its best level";
    if (waiting.level_now) text += fmt::format(", could start now at level {}", *waiting.level_now);
    std::tm local{};
    if (waiting.until && localtime_r(&*waiting.until, &local) != nullptr) {
        text += fmt::format(", until {:%Y-%m-%dT%H:%M:%S}", local);
    }
    return signed_comment(text, span, names);
}

std::string lapsed_comment(const Span& span, const LevelNames& names) {
    return signed_comment(fmt::format("{}any nodes, the span has lapsed", waiting_for), span,
                          names);
}

bool is_waiting_comment(std::string_view comment) {
    return comment.starts_with(signature) &&
           comment.substr(signature.size()).starts_with(waiting_for);
}

std::string rewrite_comment(std::string_view comment, std::string_view own) {
    if (!comment.empty() && !comment.starts_with(signature)) return std::string(comment);
    const auto line_end = comment.find('\n');
    if (line_end == comment.npos) return std::string(own);
    return fmt::format("{}{}", own, comment.substr(own.empty() ? line_end + 1 : line_end));
}

}  // namespace espalier
