// SPDX-License-Identifier: GPL-2.0-or-later
#include "schedule/gpu_demand.hpp"

#include <algorithm>
#include <map>

#include "schedule/gres_counts.hpp"

namespace espalier {
namespace {

// Of one type.
struct Asked {
    std::uint64_t per_job = 0;
    std::uint64_t per_node = 0;
    std::uint64_t per_socket = 0;
    std::uint64_t per_task = 0;
};

std::map<std::string, Asked> asked_by_type(const JobSpec& job) {
    const auto& lists = job.gres;
    std::map<std::string, Asked> asked;
    for (const auto& [list, count] : {std::pair{&lists.per_job, &Asked::per_job},
                                      {&lists.per_node, &Asked::per_node},
                                      {&lists.per_socket, &Asked::per_socket},
                                      {&lists.per_task, &Asked::per_task}}) {
        for (const auto& gres : read_gres(*list)) {
            if (gres.kind == "gpu")
                asked[gres.type].*count = std::min<std::uint64_t>(gres.count, UINT32_MAX);
        }
    }
    // --ntasks-per-gpu asks for a GPU of any type only if nothing else asks for one.
    if (job.tasks_per_gpu > 0 && asked.size() > 1) asked.erase("");
    return asked;
}

std::uint64_t total_of(const Asked& asked, const JobSpec& job) {
    if (asked.per_node > 0 || asked.per_socket > 0) return 0;
    if (asked.per_task > 0) return std::max(asked.per_job, asked.per_task * job.tasks);
    if (job.tasks_per_gpu == 0) return asked.per_job;
    return std::max<std::uint64_t>(asked.per_job, job.tasks / job.tasks_per_gpu);
}

// The least and the most on one node.
std::pair<std::uint64_t, std::uint64_t> range_of(const Asked& asked, const JobSpec& job) {
    const auto by_node =
        asked.per_node > 0 ? asked.per_node : asked.per_socket * std::max(job.sockets_per_node, 1U);
    if (by_node > 0) return {by_node, by_node};
    const auto step = std::max<std::uint64_t>(asked.per_task, 1);
    const auto total = total_of(asked, job);
    const auto elsewhere = step * (least_request(job).min_nodes - 1);
    auto most = total > elsewhere ? total - elsewhere : total > 0 ? step : most_owning_gpus;
    if (asked.per_task > 0 && job.tasks_per_node > 0)
        most = std::min(most, step * job.tasks_per_node);
    const bool fills_its_nodes = job.max_nodes > 0 && most * job.max_nodes == total;
    return {fills_its_nodes ? most : step, most};
}

// As if they were spread evenly over its GPUs.
double cpus_for_each(const Asked& asked, const JobSpec& job, std::uint64_t most) {
    const auto ratio = [](std::uint64_t cpus, std::uint64_t gpus) {
        return gpus > 0 ? static_cast<double>(cpus) / static_cast<double>(gpus) : 0;
    };
    const auto total = total_of(asked, job);
    return std::max({static_cast<double>(job.cpus_per_gpu),
                     ratio(std::max(job.cpus_per_task, 1U), asked.per_task),
                     ratio(node_needs(job).cpus, most),
                     ratio(job.cpus, total > 0 ? total : most * job.max_nodes)});
}

}  // namespace

bool GpuDemand::is_fixed() const {
    return std::ranges::all_of(wishes, [](const GpuWish& wish) { return wish.least == wish.most; });
}

std::uint32_t GpuDemand::most_on_a_node() const {
    std::uint32_t most = 0;
    for (const auto& wish : wishes) most += wish.most;
    return most;
}

GpuDemand gpu_demand_of(const JobSpec& job) {
    const auto capped = [](std::uint64_t count) {
        return static_cast<std::uint32_t>(std::min<std::uint64_t>(count, UINT16_MAX));
    };
    GpuDemand demand;
    for (const auto& [type, asked] : asked_by_type(job)) {
        const auto [least, most] = range_of(asked, job);
        const auto cpus = cpus_for_each(asked, job, most);
        demand.total += std::min<std::uint64_t>(total_of(asked, job), 1U << 24);
        demand.wishes.push_back(
            {.type = type,
             .least = capped(least),
             .most = capped(most),
             .step = least == most ? 1 : std::max(capped(asked.per_task), 1U),
             .per_socket = capped(asked.per_socket),
             .spreads = job.sockets_per_node > 1 || job.tasks_per_socket > 0,
             .is_bound = job.binds_gpus,
             .cpus = cpus,
             .memory_mb =
                 std::max({static_cast<double>(job.memory_mb_per_gpu),
                           static_cast<double>(job.memory_mb_per_cpu) * cpus,
                           static_cast<double>(job.memory_mb) / static_cast<double>(most)})});
    }
    // One that takes any type comes last, so that it leaves the others theirs.
    std::ranges::reverse(demand.wishes);
    return demand;
}

}  // namespace espalier
