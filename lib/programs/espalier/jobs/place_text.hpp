// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include "programs/espalier/report.hpp"
#include "programs/espalier/scene.hpp"

// How nodes lie in a partition's fabric.

namespace espalier::cli {

// "level 1 (leaf A), 1 leaf, 4 nodes", or just the count where no switch joins them.
std::string describe_place(const Scene& scene, std::string_view partition,
                           std::span<const NodeId> nodes);
Fields place_as_fields(const Scene& scene, std::string_view partition,
                       std::span<const NodeId> nodes);

}  // namespace espalier::cli
