// SPDX-License-Identifier: GPL-2.0-or-later
#include "programs/espalier/jobs/slice_text.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "base/text.hpp"
#include "programs/espalier/cluster.hpp"
#include "programs/espalier/jobs/node_order.hpp"
#include "topology/tree_order.hpp"

namespace espalier::cli {

std::vector<ShownSlice> shown_slices(const Scene& scene, std::string_view partition,
                                     std::span<const NodeId> nodes, const Slices& slices,
                                     std::string_view script_node) {
    if (slices.empty() || nodes.empty()) return {};
    const auto& fabric = scene.cluster->fabric_in(partition);
    const auto order = in_tree_order(scene, partition, nodes, script_node);
    std::vector<ShownSlice> shown;
    std::vector<unsigned> number;
    for (auto& slice : slices_in(fabric, order, slices)) {
        number.resize(std::ranges::find(slices, slice.size) - slices.begin() + 1);
        ++number.back();
        shown.push_back({.number = fmt::format("{}", fmt::join(number, ".")),
                         .nodes = slice.nodes,
                         .hostlist = scene.hostlist_of(slice.nodes),
                         .top = fabric[slice.top].name,
                         .level = fabric[slice.top].level});
    }
    return shown;
}

std::vector<ShownSlice> shown_slices(const Scene& scene, const Job& job) {
    return shown_slices(scene, text_of(job.partition), nodes_from_indices(job.node_inx),
                        plain_job_of(job, *scene.cluster).record.slices, text_of(job.batch_host));
}

List slices_as_list(std::span<const ShownSlice> slices) {
    List list;
    for (const auto& slice : slices) {
        list.emplace_back(Fields{{"slice", slice.number},
                                 {"nodes", slice.hostlist},
                                 {"switch", slice.top},
                                 {"level", slice.level}});
    }
    return list;
}

std::vector<std::string> slices_as_lines(std::span<const ShownSlice> slices, std::size_t most) {
    std::vector<std::string> lines;
    for (const auto& slice : slices.first(slices.size() <= most + 1 ? slices.size() : most)) {
        lines.push_back(
            fmt::format("{}: {} under {}", slice.number, slice.hostlist, printable(slice.top)));
    }
    if (lines.size() < slices.size()) {
        lines.push_back(fmt::format("{} and {} more; --json has them all", slices[most].number,
                                    slices.size() - most - 1));
    }
    return lines;
}

}  // namespace espalier::cli
