// SPDX-License-Identifier: GPL-2.0-or-later
#include "mpi/node_counts.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/text.hpp"

namespace espalier {

std::string format_counts(std::span<const unsigned> counts) {
    std::string text;
    for (auto run = counts.begin(); run != counts.end();) {
        const auto end =
            std::find_if(run, counts.end(), [&](unsigned count) { return count != *run; });
        if (!text.empty()) text += ',';
        text += end - run > 1 ? fmt::format("{}(x{})", *run, end - run) : std::to_string(*run);
        run = end;
    }
    return text;
}

std::optional<NodeCounts> parse_counts(std::string_view text, std::size_t nodes) {
    NodeCounts counts;
    for (const auto run : split(text, ',')) {
        const auto mark = run.ends_with(')') ? run.find("(x") : run.npos;
        const auto count = parse_digits<unsigned>(run.substr(0, mark));
        const auto length = parse_digits<std::size_t>(
            mark == run.npos ? "1" : run.substr(mark + 2, run.size() - mark - 3));
        if (!count || !length || *length > nodes - counts.size()) return std::nullopt;
        counts.insert(counts.end(), *length, *count);
    }
    return counts.size() == nodes ? std::optional(counts) : std::nullopt;
}

NodeCounts spread_tasks(std::span<const unsigned> room, std::uint64_t tasks) {
    NodeCounts counts(room.size());
    if (room.empty()) return counts;
    const unsigned most_room = std::ranges::max(room);
    for (unsigned round = 0; tasks > 0; ++round) {
        for (std::size_t node = 0; node < room.size() && tasks > 0; ++node) {
            // Once all are full, as under --overcommit, all take more.
            if (round >= room[node] && round < most_room) continue;
            ++counts[node];
            --tasks;
        }
    }
    return counts;
}

}  // namespace espalier
