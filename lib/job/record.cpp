// SPDX-License-Identifier: GPL-2.0-or-later
#include "job/record.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstdint>
#include <set>

#include "base/text.hpp"
#include "job/options.hpp"
#include "job/wait.hpp"

// The record has its own spelling of a span, so that --span can change without breaking saved jobs.

namespace espalier {
namespace {

constexpr std::string_view version = "v1";
constexpr std::size_t max_record_length = 4096 + max_among_length;
// Leaves room to add any wait without overflow.
constexpr std::int64_t latest_time = std::int64_t{1} << 40;

std::string encode_span(const Span& span) {
    if (span.kind == Span::Kind::none) return "none";
    const auto level = span.kind == Span::Kind::best ? "best" : std::to_string(span.level);
    return span.wait ? fmt::format("{}@{}", level, span.wait->count()) : level;
}

std::optional<Span> decode_span(std::string_view text) {
    if (text == "none") return Span{};
    const auto at = text.find('@');
    Span span{Span::Kind::best, 0, {}};
    if (const auto level = text.substr(0, at); level != "best") {
        span.kind = Span::Kind::level;
        span.level = parse_digits<unsigned>(level).value_or(0);
        if (span.level == 0) return std::nullopt;
    }
    if (at != text.npos) {
        const auto seconds = parse_digits<std::int64_t>(text.substr(at + 1));
        if (!seconds || *seconds > longest_wait.count()) return std::nullopt;
        span.wait = std::chrono::seconds{*seconds};
    }
    return span;
}

// False if the value is malformed. Fields that a later release added are passed over.
bool decode_field(std::string_view name, std::string_view value, JobRecord& record) {
    if (name == "span") {
        record.span = decode_span(value);
        return record.span.has_value();
    }
    if (name == "since") {
        record.span_wait_began = parse_digits<std::time_t>(value);
        return record.span_wait_began && *record.span_wait_began <= latest_time;
    }
    if (name == "exclusive") {
        record.exclusive = value == "1";
        return record.exclusive;
    }
    if (name == "also_exclusive") {
        record.also_exclusive = value == "1";
        return record.also_exclusive;
    }
    if (name == "core_spec") {
        record.core_spec = parse_digits<std::uint16_t>(value);
        return record.core_spec.has_value();
    }
    if (name == "priority") {
        record.priority = parse_digits<std::uint32_t>(value);
        return record.priority.has_value();
    }
    if (name == "sharing") {
        record.sharing = parse_digits<std::uint16_t>(value);
        return record.sharing.has_value();
    }
    if (name == "closed") {
        record.closed = value == "1";
        return record.closed;
    }
    if (name == "watch") {
        record.memory.watch = decode_watch(value);
        return record.memory.watch.has_value();
    }
    if (name == "run") {
        record.memory.run = decode_run(value);
        return record.memory.run.has_value();
    }
    const auto options = job_options();
    const auto option = std::ranges::find(options, name, &JobOption::saved_as);
    if (option == options.end()) return true;
    if (value == option->saved_without_value) value = "";
    return option->field.read(value, nullptr, record).has_value();
}

std::string encode_options(const JobRecord& record, JobOption::Concern concern) {
    std::string text;
    for (const auto& option : job_options()) {
        if (option.concern != concern || option.saved_as.empty()) continue;
        if (const auto value = option.field.show(record, {})) {
            text += fmt::format(" {}={}", option.saved_as,
                                value->empty() ? option.saved_without_value : *value);
        }
    }
    return text;
}

tl::unexpected<Error> unreadable(std::string_view text, std::string_view cause) {
    return failure(
        fmt::format("the job record '{}' {}; submit the job again", printable(text), cause));
}

}  // namespace

std::string encode_record(const JobRecord& record) {
    std::string text(version);
    if (record.span) text += " span=" + encode_span(*record.span);
    if (record.span_wait_began) text += fmt::format(" since={}", *record.span_wait_began);
    text += encode_options(record, JobOption::Concern::placement);
    if (record.exclusive) text += " exclusive=1";
    if (record.also_exclusive) text += " also_exclusive=1";
    if (record.core_spec) text += fmt::format(" core_spec={}", *record.core_spec);
    if (record.priority) text += fmt::format(" priority={}", *record.priority);
    if (record.sharing) text += fmt::format(" sharing={}", *record.sharing);
    if (record.closed) text += " closed=1";
    text += encode_options(record, JobOption::Concern::ranks);
    text += encode_options(record, JobOption::Concern::memory);
    if (record.memory.watch) text += " watch=" + encode_watch(*record.memory.watch);
    if (record.memory.run) text += " run=" + encode_run(*record.memory.run);
    return text + encode_options(record, JobOption::Concern::mpi);
}

Result<JobRecord> decode_record(std::string_view text) {
    if (text.size() > max_record_length) return unreadable(text, "is too long");
    if (!std::ranges::all_of(text, [](char c) { return c >= ' ' && c <= '~'; })) {
        return unreadable(text, "is not plain text");
    }
    auto fields = split(text, ' ');
    if (fields.front() != version) {
        return unreadable(text, "has a version that this release does not know");
    }
    fields.erase(fields.begin());

    JobRecord record;
    std::set<std::string_view> seen;
    for (const auto field : fields) {
        const auto equals = field.find('=');
        const auto name = field.substr(0, equals);
        if (name.empty() || equals == field.npos || !seen.insert(name).second ||
            !decode_field(name, field.substr(equals + 1), record)) {
            return unreadable(text, fmt::format("has a bad field, '{}'", printable(field)));
        }
    }
    return record;
}

}  // namespace espalier
