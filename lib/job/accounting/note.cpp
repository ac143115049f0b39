// SPDX-License-Identifier: GPL-2.0-or-later
#include "job/accounting/note.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/text.hpp"
#include "job/signature.hpp"

namespace espalier {
namespace {

constexpr std::string_view no_task = "-";

}  // namespace

std::string encode_run_id(const RunId& run) {
    return fmt::format("{} {}", run.job, run.submitted);
}

std::string encode_note(const Note& note) {
    return fmt::format("{} {} {}", encode_run_id(note.run),
                       note.task ? std::to_string(*note.task) : std::string(no_task), note.text);
}

std::optional<Note> decode_note(std::string_view line) {
    const auto start = line.find(comment_signature);
    const auto words = split(line.substr(0, start), ' ');
    if (start == line.npos || words.size() != 4 || !words[3].empty()) return std::nullopt;
    const auto job = parse_digits<std::uint32_t>(words[0]);
    const auto submitted = parse_digits<std::time_t>(words[1]);
    const auto task = parse_digits<std::uint32_t>(words[2]);
    const auto text = line.substr(start);
    if (!job || *job == 0 || !submitted || (!task && words[2] != no_task) ||
        !is_fit_for_slurmdbd(text)) {
        return std::nullopt;
    }
    return Note{.run = {*job, *submitted}, .task = task, .text = std::string(text)};
}

bool is_fit_for_slurmdbd(std::string_view text) {
    // Its log of transactions takes the text too, with a backslash before each quote.
    constexpr std::size_t longest = std::size_t{30} << 10;
    return text.size() <= longest && std::ranges::all_of(text, [](char c) {
               return c == '\n' || (c >= ' ' && c <= '~' && c != '\'' && c != '\\');
           });
}

}  // namespace espalier
