// SPDX-License-Identifier: GPL-2.0-or-later
#include "job/comment.hpp"

#include <fmt/chrono.h>

#include <fmt/format.h>
#include <algorithm>

#include "base/text.hpp"
#include "job/signature.hpp"
#include "job/slices.hpp"

namespace espalier {
namespace {

constexpr std::string_view waiting_for = "waiting for ";
constexpr std::string_view a_change = "waiting for a change: ";
constexpr std::string_view before_options = "; --";
constexpr std::string_view exclusive_option = "exclusive";

std::string options_text(const Comment& comment, bool of_placement) {
    std::string text;
    for (const auto& option : job_options()) {
        const auto found = comment.options.find(option.name);
        if (found == comment.options.end() ||
            (option.concern == JobOption::Concern::placement) != of_placement) {
            continue;
        }
        text += fmt::format(" --{}", option.name);
        if (found->second != no_value) text += "=" + found->second;
    }
    return text;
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

Comment comment_for(const JobRecord& in_force, const LevelNames& names) {
    return {.options = typed_options(in_force, names),
            .exclusive = in_force.exclusive && !in_force.whole_nodes};
}

std::string describe_options(const Comment& comment) {
    auto options = options_text(comment, true);
    if (comment.exclusive) options += fmt::format(" --{}", exclusive_option);
    options += options_text(comment, false);
    return options.erase(0, 1);
}

std::string write_comment(const Comment& comment) {
    if (comment.state.empty()) return "";
    auto text = fmt::format("{}{}", comment_signature, comment.state);
    // A semicolon starts the options, and other plugins have the lines below.
    std::ranges::replace(text, ';', ',');
    std::ranges::replace(text, '\n', ' ');
    if (const auto options = describe_options(comment); !options.empty()) text += "; " + options;
    // A burst buffer plugin may pass the comment to slurmdbd, which puts it into SQL as it is.
    std::ranges::replace(text, '\'', '"');
    std::ranges::replace(text, '\\', '/');
    return text;
}

Comment read_comment(std::string_view text) {
    if (!text.starts_with(comment_signature)) return {};
    const auto line = text.substr(0, text.find('\n')).substr(comment_signature.size());
    const auto state = line.substr(0, line.find(before_options));
    Comment comment{.state = std::string(state)};
    for (const auto word : split(line.substr(state.size()), ' ')) {
        if (!word.starts_with("--")) continue;
        const auto equals = word.find('=');
        const auto name = word.substr(0, equals).substr(2);
        if (name == exclusive_option) {
            comment.exclusive = true;
        } else {
            comment.options.emplace(name, equals == word.npos ? no_value : word.substr(equals + 1));
        }
    }
    return comment;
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
    if (!waiting.slices.empty()) {
        text += "slices of " + format_slices(waiting.slices, names);
    } else {
        text += waiting.level ? describe_level(*waiting.level, names) : "its best level";
    }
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

bool is_unfit_state(std::string_view state) {
    return state.starts_with(a_change);
}

bool is_waiting_state(std::string_view state) {
    return state.starts_with(waiting_for);
}

std::optional<Holdup> sole_holdup(const Comment& comment) {
    if (!is_waiting_state(comment.state) || is_unfit_state(comment.state) ||
        comment.state.find(", could start now") == std::string::npos) {
        return std::nullopt;
    }
    if (!comment.options.contains(slice_option)) return Holdup::span;
    const auto span = comment.options.find(span_option);
    const bool has_span = span != comment.options.end() && span->second != format_span({}, {});
    const bool names_slices = comment.state.find("slices of") != std::string::npos;
    return has_span && !names_slices ? Holdup::span : Holdup::slice;
}

std::string rewrite_comment(std::string_view comment, std::string_view own) {
    if (!comment.empty() && !comment.starts_with(comment_signature)) return std::string(comment);
    const auto line_end = comment.find('\n');
    if (line_end == comment.npos) return std::string(own);
    return fmt::format("{}{}", own, comment.substr(own.empty() ? line_end + 1 : line_end));
}

}  // namespace espalier
