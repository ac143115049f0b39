// SPDX-License-Identifier: GPL-2.0-or-later
#include "job/comment.hpp"

#include <fmt/chrono.h>

#include <fmt/format.h>
#include <algorithm>

#include "base/text.hpp"

namespace espalier {
namespace {

constexpr std::string_view signature = "espalier: ";
constexpr std::string_view waiting_for = "waiting for ";
constexpr std::string_view a_change = "waiting for a change: ";

bool says(std::string_view comment, std::string_view start) {
    return comment.starts_with(signature) && comment.substr(signature.size()).starts_with(start);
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

std::string describe_options(const JobRecord& record, const Span& span, const LevelNames& names) {
    std::string text;
    if (span.kind != Span::Kind::none) text += " --span=" + format_span(span, names);
    if (!record.core_pool.empty()) text += " --core-pool=" + record.core_pool;
    if (record.whole_nodes) {
        const auto value = format_whole_nodes(*record.whole_nodes);
        text += value.empty() ? " --whole-nodes" : " --whole-nodes=" + value;
    }
    if (!record.among.empty()) text += " --among=" + record.among;
    if (record.exclusive && !record.whole_nodes) text += " --exclusive";
    text += describe(record.memory) + describe(record.mpi);
    return text.erase(0, 1);
}

std::string signed_comment(std::string_view state, std::string_view options) {
    auto text = fmt::format("{}{}{}{}", signature, state, options.empty() ? "" : "; ", options);
    // A burst buffer plugin may pass the comment to slurmdbd, which puts it into SQL as it is.
    std::ranges::replace(text, '\'', '"');
    std::ranges::replace(text, '\\', '/');
    return text;
}

std::string placed_state(const std::optional<Footprint>& footprint, std::size_t nodes,
                         std::string_view pool, const Fabric& fabric, const LevelNames& names) {
    auto text = footprint ? describe(*footprint, fabric, names)
                          : fmt::format("{} {}", nodes, nodes == 1 ? "node" : "nodes");
    if (!pool.empty()) text += fmt::format(", pool {}", pool);
    return text;
}

std::string waiting_state(const Waiting& waiting, const LevelNames& names) {
    std::string text(waiting_for);
    text += waiting.level ? describe_level(*waiting.level, names) : "its best level";
    if (waiting.level_now) text += fmt::format(", could start now at level {}", *waiting.level_now);
    std::tm local{};
    if (waiting.until && localtime_r(&*waiting.until, &local) != nullptr) {
        text += fmt::format(", until {:%Y-%m-%dT%H:%M:%S}", local);
    }
    return text;
}

std::string unfit_state(std::string_view cause) {
    return fmt::format("{}{}", a_change, cause);
}

bool is_unfit_comment(std::string_view comment) {
    return says(comment, a_change);
}

bool is_waiting_comment(std::string_view comment) {
    return says(comment, waiting_for);
}

std::string rewrite_comment(std::string_view comment, std::string_view own) {
    if (!comment.empty() && !comment.starts_with(signature)) return std::string(comment);
    const auto line_end = comment.find('\n');
    if (line_end == comment.npos) return std::string(own);
    return fmt::format("{}{}", own, comment.substr(own.empty() ? line_end + 1 : line_end));
}

}  // namespace espalier
