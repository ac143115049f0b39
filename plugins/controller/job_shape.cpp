// SPDX-License-Identifier: GPL-2.0-or-later
#include "controller/job_shape.hpp"

#include <algorithm>
#include <array>

#include "controller/inventory.hpp"
#include "slurm/controller/cluster.h"

namespace espalier::controller {

Request request_of(const esp_submitted_job& job) {
    Request request{.min_nodes = std::max(job.min_nodes, 1U),
                    .max_nodes = job.max_nodes > 0 ? job.max_nodes : unlimited,
                    .cpus = job.cpus,
                    .gpus = gpus_in(job.gres_per_job)};
    if (job.tasks > 0 && job.tasks_per_node > 0) {
        request.min_nodes = std::max(request.min_nodes, (job.tasks - 1) / job.tasks_per_node + 1);
    }
    return request;
}

NodeNeeds needs_of(const esp_submitted_job& job) {
    const auto task_cpus = std::max(job.cpus_per_task, 1U);
    const bool in_tasks = !job.overcommit && job.cpus <= std::uint64_t{job.tasks} * task_cpus;
    const auto node_tasks =
        job.overcommit ? 0 : std::min(job.tasks_per_node, job.tasks > 0 ? job.tasks : unlimited);
    NodeNeeds needs{
        .cpus = std::max(job.cpus_per_node, node_tasks * task_cpus),
        .cpus_per_task = in_tasks ? task_cpus : 0,
        .threads_per_core = job.threads_per_core,
        .memory_mb = job.memory_mb,
        .memory_mb_per_cpu = job.memory_mb_per_cpu,
        .gpus = std::max({gpus_in(job.gres_per_node), gpus_in(job.gres_per_socket),
                          gpus_in(job.gres_per_task), std::min(gpus_in(job.gres_per_job), 1U)}),
        .gpus_per_task = gpus_in(job.gres_per_task),
        .constraint = job.constraint,
        .gres = job.gres_per_node};
    if (needs.gpus == 0) return needs;
    const auto for_each_gpu = [](const char* list) { return list != nullptr ? gpus_in(list) : 0; };
    const std::array<std::string_view, 4> lists{job.gres_per_job, job.gres_per_node,
                                                job.gres_per_socket, job.gres_per_task};
    return with_gpu_terms(
        needs, lists, std::max(for_each_gpu(job.cpus_per_gres), job.default_cpus_per_gpu),
        std::max<std::uint64_t>(for_each_gpu(job.memory_per_gres), job.default_memory_mb_per_gpu));
}

std::vector<NodeSpec> nodes_for(const esp_submitted_job& job, std::span<const NodeId> partition,
                                std::size_t limit) {
    // Later releases take a --nodelist that is longer than -N as the nodes to choose among.
    const bool among = job.max_nodes > 0 && esp_nodes_count(job.required) > job.max_nodes;
    std::vector<NodeSpec> nodes;
    for (const auto id : partition) {
        const bool listed = esp_nodes_contain(job.required, index_of(id));
        if ((among && !listed) || esp_nodes_contain(job.excluded, index_of(id))) continue;
        auto node = read_node(id);
        if (!node) continue;
        node->required = listed && !among;
        nodes.push_back(*node);
        if (nodes.size() == limit) break;
    }
    return nodes;
}

}  // namespace espalier::controller
