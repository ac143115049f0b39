// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <optional>

#include "schedule/history/history.hpp"

namespace espalier {

// For a cluster of which only the tree is known: the CPUs that its largest node has at least. Unset
// if no two jobs ever shared a node, so that the size does not matter. The jobs are in the order of
// their starts.
std::optional<std::uint32_t> node_size_in(const History& history, std::size_t node_count);

}  // namespace espalier
