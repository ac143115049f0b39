// SPDX-License-Identifier: GPL-2.0-or-later
#include "schedule/prediction/partition_room.hpp"

#include <algorithm>

#include "schedule/prediction/free_room.hpp"

namespace espalier {
namespace {

using RoomByNode = std::vector<std::pair<NodeId, Room>>;

void add(Room& sum, const Room& more) {
    sum.nodes += more.nodes;
    sum.cpus += more.cpus;
}

std::vector<Room> largest_by_level(const Fabric& fabric, const RoomByNode& nodes) {
    std::vector<Room> under(fabric.switches().size());
    for (const auto& [node, room] : nodes) {
        for (const auto each : fabric.above(node)) add(under[index_of(each)], room);
    }
    std::vector<Room> largest(fabric.depth());
    for (std::size_t at = 0; at < under.size(); ++at) {
        for (auto& room : std::span(largest).subspan(fabric.switches()[at].level - 1)) {
            room.nodes = std::max(room.nodes, under[at].nodes);
            room.cpus = std::max(room.cpus, under[at].cpus);
        }
    }
    return largest;
}

std::vector<Candidate> offers_in(const Cluster& cluster, const Load& load,
                                 std::string_view partition) {
    const JobSpec job{.user = unlimited, .memory_mb = 1, .minutes = 1};
    const JobRecord no_options;
    const Terms terms(cluster, no_options, partition);
    const auto pool = terms.membership(job, "").value_or(std::nullopt);
    const auto restriction =
        cluster.is_active()
            ? restriction_of(terms, job, pool, Claim::as_asked, nullptr)
            : Restriction{.pools = {}, .side = terms.side(job, {}, Claim::as_asked)};
    return free_room(cluster, load,
                     {.job = job, .partition = partition, .restriction = restriction}, as_it_is);
}

}  // namespace

PartitionRoom room_in(const Cluster& cluster, const Load& load, std::string_view partition) {
    PartitionRoom room;
    RoomByNode nodes;
    for (const auto& offer : offers_in(cluster, load, partition)) {
        // A job that keeps to the shares of its GPUs leaves the other cores idle.
        const bool has_gpu_job =
            count_of(load.nodes[index_of(offer.node)].used_gres, {.kind = "gpu"}) > 0;
        const Room here{.nodes = offer.idle && !has_gpu_job ? 1U : 0U, .cpus = offer.cpus};
        nodes.emplace_back(offer.node, here);
        add(room.free, here);
    }
    room.largest = largest_by_level(cluster.fabric_in(partition), nodes);
    return room;
}

JobLevels job_levels_in(const Cluster& cluster, const Load& load, std::string_view partition) {
    const auto& fabric = cluster.fabric_in(partition);
    RoomByNode all;
    for (const auto node : cluster.nodes_in(partition)) all.emplace_back(node, Room{.nodes = 1});
    const auto if_empty = largest_by_level(fabric, all);

    JobLevels levels{.by_level = std::vector<LevelUse>(fabric.depth())};
    for (const auto& job : load.jobs()) {
        if (job.holdings.size() < 2 || job.partition != partition) continue;
        std::vector<NodeId> nodes;
        nodes.reserve(job.holdings.size());
        for (const auto& holding : job.holdings) nodes.push_back(holding.node);
        const auto footprint = fabric.footprint(nodes);
        if (!footprint) continue;
        auto& use = levels.by_level[footprint->level - 1];
        ++use.jobs;
        use.nodes += nodes.size();
        if (footprint->level > 1 && if_empty[footprint->level - 2].nodes >= nodes.size())
            ++levels.above_best;
    }
    return levels;
}

}  // namespace espalier
