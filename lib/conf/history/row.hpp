// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <cstdint>
#include <ctime>
#include <optional>
#include <string_view>

namespace espalier {

// One run of a job, as a line of a history tells it. It points into that line.
struct HistoryRow {
    enum class Kind { ran, step, never_started, still_runs };
    // A job that is requeued or resized goes on in another row.
    enum class Ending { unknown, for_good, requeued, resized };

    Kind kind = Kind::ran;
    std::string_view id = {};
    std::string_view user = {};
    std::string_view partition = {};
    std::string_view nodes = {};    // a hostlist; empty in the Standard Workload Format
    std::string_view comment = {};  // SystemComment
    Ending ending = Ending::unknown;
    std::optional<std::time_t> queued = {};  // when it became eligible, or else was submitted
    std::time_t start = 0;
    std::time_t end = 0;
    std::optional<std::time_t> limit = {};  // in seconds
    std::uint32_t cpus = 0;                 // 0: not known
    std::uint32_t gpus = 0;
};

}  // namespace espalier
