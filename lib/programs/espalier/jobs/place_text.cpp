// SPDX-License-Identifier: GPL-2.0-or-later
#include "programs/espalier/jobs/place_text.hpp"

#include "job/comment.hpp"

namespace espalier::cli {

std::string describe_place(const Scene& scene, std::string_view partition,
                           std::span<const NodeId> nodes) {
    const auto& fabric = scene.cluster->fabric_in(partition);
    return placed_state(fabric.footprint(nodes), nodes.size(), "", fabric,
                        scene.cluster->policy.levels);
}

Fields place_as_fields(const Scene& scene, std::string_view partition,
                       std::span<const NodeId> nodes) {
    const auto& fabric = scene.cluster->fabric_in(partition);
    const auto footprint = fabric.footprint(nodes);
    return {{"nodes", scene.hostlist_of(nodes)},
            {"node_count", nodes.size()},
            {"level", footprint ? Value(footprint->level) : Value()},
            {"switch", footprint ? Value(fabric[footprint->top].name) : Value()},
            {"leaves", footprint ? Value(footprint->leaves) : Value()}};
}

}  // namespace espalier::cli
