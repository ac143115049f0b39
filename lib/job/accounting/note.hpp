// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <compare>
#include <cstdint>
#include <ctime>
#include <optional>
#include <string>
#include <string_view>

namespace espalier {

// One row of slurmdbd's table of jobs. A requeued or resized job has several.
struct RunId {
    std::uint32_t job = 0;
    std::time_t submitted = 0;

    auto operator<=>(const RunId&) const = default;
};

// A run's summary on its way to slurmdbd.
struct Note {
    RunId run;
    // Only for the task that has its array's own id, by which slurmdbd would find all the tasks.
    std::optional<std::uint32_t> task = {};
    std::string text;

    bool operator==(const Note&) const = default;
};

// "12 1798218000"
std::string encode_run_id(const RunId& run);

// "12 1798218000 - espalier: 1 node", with no line end. It is saved, so later releases must read
// it.
std::string encode_note(const Note& note);
std::optional<Note> decode_note(std::string_view line);

// slurmdbd puts a comment into SQL as it is, and has room for 64 KiB.
bool is_fit_for_slurmdbd(std::string_view text);

}  // namespace espalier
