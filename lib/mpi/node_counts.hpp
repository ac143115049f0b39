// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

// A number for each of a job's nodes, such as its tasks there.

namespace espalier {

using NodeCounts = std::vector<unsigned>;

// As in SLURM_TASKS_PER_NODE: 4(x2),6
std::string format_counts(std::span<const unsigned> counts);
// Unset unless it has a count for just so many nodes.
std::optional<NodeCounts> parse_counts(std::string_view text, std::size_t nodes);

// How Slurm spreads a job's tasks: one to each node in turn, while the node has room.
NodeCounts spread_tasks(std::span<const unsigned> room, std::uint64_t tasks);

}  // namespace espalier
