// SPDX-License-Identifier: GPL-2.0-or-later
#include "schedule/history/workload.hpp"

#include <algorithm>
#include <map>

namespace espalier {
namespace {

constexpr std::size_t all_nodes = 0;

Area area_named(const std::string& partition, const Cluster& cluster, std::size_t node_count) {
    const JobRecord no_options;
    const Terms terms(cluster, no_options, partition);
    Area area{.partition = partition,
              .fabric = &terms.fabric(),
              .nodes = NodeSet(node_count),
              .priority_tier = cluster.partition(partition).priority_tier,
              .options = terms.solver_options(unlimited)};
    const auto add = [&](NodeId node) { area.nodes.put(node, !area.fabric->above(node).empty()); };
    for (const auto node : cluster.nodes_in(partition)) add(node);
    for (std::uint32_t at = 0; partition.empty() && at < node_count; ++at) add(NodeId{at});
    return area;
}

std::uint32_t share_of(std::uint32_t total, std::uint32_t nodes) {
    return total / nodes + (total % nodes > 0 ? 1 : 0);
}

}  // namespace

Position Position::under(SwitchId top, const Fabric& fabric) {
    const auto& own = fabric[top];
    const auto highest = fabric.above(own.nodes.front()).back();
    return {.level = own.level, .is_under_top = fabric[highest].nodes.size() <= own.nodes.size()};
}

// Finds each job's shape. Jobs are many and shapes are few.
class Workload::Fitting {
public:
    explicit Fitting(Workload& workload) : workload_(workload), idle_(workload.capacities_) {}

    std::optional<Entry> entry_for(const PastJob& job, std::size_t area) {
        const auto nodes = workload_.history_.nodes_of(job);
        auto [need, cpus] = need_of(job, nodes);
        const Need any_nodes{.nodes = job.node_count, .is_whole = true};
        // The partition or the nodes may have changed since, or the job's shares were uneven.
        for (const auto& [where, what] : {std::pair(area, need),
                                          {area, any_nodes},
                                          {all_nodes, need},
                                          {all_nodes, any_nodes}}) {
            const auto shape = shape_for(where, what);
            if (!shape) continue;
            if (nodes.empty()) return Entry{.shape = *shape, .cpus = cpus, .recorded = {}};
            const auto& fabric = *workload_.areas_[where].fabric;
            if (const auto footprint = fabric.footprint(nodes))
                return Entry{.shape = *shape,
                             .cpus = cpus,
                             .recorded = Position::under(footprint->top, fabric)};
        }
        return std::nullopt;
    }

private:
    // With the CPUs that it took.
    std::pair<Need, std::uint32_t> need_of(const PastJob& job,
                                           std::span<const NodeId> nodes) const {
        if (nodes.empty()) return {{.nodes = job.node_count, .is_whole = true}, job.cpus};
        std::uint32_t cpus = 0;
        std::uint32_t fewest_cpus = unlimited;
        std::uint32_t fewest_gpus = unlimited;
        for (const auto node : nodes) {
            const auto& capacity = workload_.capacities_[index_of(node)];
            cpus += capacity.cpus;
            fewest_cpus = std::min(fewest_cpus, capacity.cpus);
            fewest_gpus = std::min(fewest_gpus, capacity.gpus);
        }
        Need need{.nodes = job.node_count,
                  .is_whole = job.cpus == 0 || job.cpus >= cpus,
                  .cpus_per_node = std::max(fewest_cpus, 1U),
                  .gpus_per_node = std::min(share_of(job.gpus, job.node_count), fewest_gpus)};
        if (!need.is_whole) {
            need.cpus_per_node = share_of(job.cpus, job.node_count);
            return {need, job.cpus};
        }
        if (cpus > fewest_cpus * job.node_count) need.cpus = cpus;
        return {need, cpus};
    }

    std::optional<std::uint32_t> shape_for(std::size_t area, const Need& need) {
        const auto [found, is_new] = known_.try_emplace({area, need});
        if (!is_new) return found->second;
        const auto& where = workload_.areas_[area];
        const auto level = [&](const Need& asked, bool weights_first) {
            const auto placed = idle_.place(asked, where.nodes, *where.fabric,
                                            {.weights_first = weights_first, .level_only = true});
            return placed ? (*where.fabric)[placed->top].level : 0;
        };
        if (const auto best = level(need, false); best > 0) {
            // A total of CPUs on top of a count of nodes would make a replay many times slower.
            auto replayed = need;
            replayed.cpus = 0;
            found->second = workload_.shapes_.size();
            workload_.shapes_.push_back(
                {.area = area,
                 .need = replayed,
                 .best_level = best,
                 .idle_level = level(replayed, where.options.weights_first)});
        }
        return found->second;
    }

    Workload& workload_;
    NodeUse idle_;
    std::map<std::pair<std::size_t, Need>, std::optional<std::uint32_t>> known_;
};

Workload::Workload(const Cluster& cluster, std::vector<Capacity> capacities, History history)
    : cluster_(&cluster), capacities_(std::move(capacities)), history_(std::move(history)) {
    areas_.push_back(area_named("", cluster, capacities_.size()));
    std::map<std::uint32_t, std::size_t> area_of_partition;
    for (const auto& job : history_.jobs) {
        const auto [found, is_new] = area_of_partition.try_emplace(job.partition, all_nodes);
        const auto& name = history_.names[job.partition];
        if (!is_new || name.empty() || cluster.nodes_in(name).empty()) continue;
        found->second = areas_.size();
        areas_.push_back(area_named(name, cluster, capacities_.size()));
    }
    Fitting fitting(*this);
    auto& jobs = history_.jobs;
    for (auto& job : jobs) {
        const auto entry = fitting.entry_for(job, area_of_partition[job.partition]);
        if (!entry) continue;
        without_partition_ += shapes_[entry->shape].area == all_nodes ? 1 : 0;
        std::swap(jobs[entries_.size()], job);
        entries_.push_back(*entry);
    }
    dropped_ = jobs.size() - entries_.size();
    jobs.resize(entries_.size());
}

}  // namespace espalier
