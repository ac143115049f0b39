// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include "schedule/history/history.hpp"
#include "schedule/history/node_use.hpp"
#include "schedule/terms.hpp"

namespace espalier {

// Where jobs may run: a partition, or all nodes for jobs whose partition is not known or too small.
struct Area {
    std::string partition;
    const Fabric* fabric = nullptr;
    NodeSet nodes;  // those that are on a switch
    std::uint32_t priority_tier = 1;
    SolverOptions options;
};

// What all jobs with one need in one area have in common.
struct Shape {
    std::size_t area = 0;
    Need need;
    unsigned best_level = 0;  // the lowest on which the empty area could hold it
    unsigned idle_level = 0;  // what it would get there, as weights allow: --span=best
};

// Where a job lay in the tree.
struct Position {
    unsigned level = 0;
    bool is_under_top = false;  // its lowest common switch is the top of its fabric

    static Position under(SwitchId top, const Fabric& fabric);
};

// A history laid over today's cluster. It points into the cluster.
class Workload {
public:
    // The jobs are in the order of their starts. Those that the fabric cannot hold are dropped.
    Workload(const Cluster& cluster, std::vector<Capacity> capacities, History history);

    const Cluster& cluster() const { return *cluster_; }
    std::span<const Capacity> capacities() const { return capacities_; }
    std::span<const Area> areas() const { return areas_; }
    const History& history() const { return history_; }
    std::span<const PastJob> jobs() const { return history_.jobs; }
    bool has_nodes() const { return !history_.runs.empty(); }

    // Each by a job's position in jobs().
    const Shape& shape_of(std::size_t job) const { return shapes_[entries_[job].shape]; }
    const Area& area_of(std::size_t job) const { return areas_[shape_of(job).area]; }
    Position recorded_position(std::size_t job) const { return entries_[job].recorded; }
    // For a job with recorded nodes that it had whole, all that they have.
    std::uint32_t cpus_of(std::size_t job) const { return entries_[job].cpus; }

    std::size_t dropped() const { return dropped_; }
    std::size_t without_partition() const { return without_partition_; }

private:
    struct Entry {
        std::uint32_t shape = 0;
        std::uint32_t cpus = 0;
        Position recorded;
    };
    class Fitting;

    const Cluster* cluster_;
    std::vector<Capacity> capacities_;
    History history_;
    std::vector<Area> areas_;  // that of all nodes first
    std::vector<Shape> shapes_;
    std::vector<Entry> entries_;
    std::size_t dropped_ = 0;
    std::size_t without_partition_ = 0;
};

}  // namespace espalier
