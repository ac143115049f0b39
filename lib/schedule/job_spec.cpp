// SPDX-License-Identifier: GPL-2.0-or-later
#include "schedule/job_spec.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

namespace espalier {
namespace {

std::string joined(const GresLists& lists) {
    return fmt::format("{},{},{},{}", lists.per_job, lists.per_node, lists.per_socket,
                       lists.per_task);
}

}  // namespace

Request least_request(const JobSpec& job) {
    Request request{.min_nodes = std::max(job.min_nodes, 1U),
                    .max_nodes = job.max_nodes > 0 ? job.max_nodes : unlimited,
                    .cpus = job.cpus,
                    .gpus = gpus_in(job.gres.per_job)};
    if (job.tasks > 0 && job.tasks_per_node > 0) {
        request.min_nodes = std::max(request.min_nodes, (job.tasks - 1) / job.tasks_per_node + 1);
    }
    return request;
}

NodeNeeds node_needs(const JobSpec& job) {
    const auto& gres = job.gres;
    const auto task_cpus = std::max(job.cpus_per_task, 1U);
    const bool in_tasks = !job.overcommit && job.cpus <= std::uint64_t{job.tasks} * task_cpus;
    const auto node_tasks =
        job.overcommit ? 0 : std::min(job.tasks_per_node, job.tasks > 0 ? job.tasks : unlimited);
    const NodeNeeds needs{
        .cpus = std::max(job.cpus_per_node, node_tasks * task_cpus),
        .cpus_per_task = in_tasks ? task_cpus : 0,
        .threads_per_core = job.threads_per_core,
        .memory_mb = job.memory_mb,
        .memory_mb_per_cpu = job.memory_mb_per_cpu,
        .gpus = std::max({gpus_in(gres.per_node), gpus_in(gres.per_socket), gpus_in(gres.per_task),
                          std::min(gpus_in(gres.per_job), 1U)}),
        .gpus_per_task = gpus_in(gres.per_task),
        .constraint = job.constraint,
        .gres = gres.per_node};
    if (needs.gpus == 0) return needs;
    const std::array<std::string_view, 4> lists{gres.per_job, gres.per_node, gres.per_socket,
                                                gres.per_task};
    return with_gpu_terms(needs, lists, job.cpus_per_gpu, job.memory_mb_per_gpu);
}

std::vector<std::string> gres_kinds_in(const GresLists& lists) {
    return gres_kinds_in(joined(lists));
}

std::vector<std::string> gres_names_in(const GresLists& lists) {
    return gres_names_in(joined(lists));
}

bool asks_for_gpus(const JobSpec& job) {
    return std::ranges::any_of(gres_kinds_in(job.gres), [](const std::string& kind) {
        return kind == "gpu" || kind == "mps" || kind == "shard";
    });
}

JobSpec without_default_memory(JobSpec job) {
    if (job.memory_is_default) job.memory_mb = job.memory_mb_per_cpu = 0;
    return job;
}

}  // namespace espalier
