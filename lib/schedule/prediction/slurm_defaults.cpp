// SPDX-License-Identifier: GPL-2.0-or-later
#include "schedule/prediction/slurm_defaults.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/text.hpp"
#include "job/wait.hpp"

namespace espalier {
namespace {

std::uint32_t product(std::uint64_t one, std::uint64_t other) {
    return std::min<std::uint64_t>(one * other, INT32_MAX);
}

std::uint32_t divided_up(std::uint64_t amount, std::uint64_t by) {
    return std::min<std::uint64_t>((amount + by - 1) / by, INT32_MAX);
}

// The job's `figure` is `total` over `each`, if it gives both.
Result<void> derive(std::uint32_t& figure, std::uint32_t total, std::uint32_t each,
                    std::string_view options) {
    if (total == 0 || each == 0) return {};
    if (total % each != 0 || (figure > 0 && figure != total / each))
        return failure(fmt::format("{} do not agree; leave one out", options));
    figure = total / each;
    return {};
}

Result<void> derive_from_gpus(JobSpec& job) {
    const auto in_all = gpus_in(job.gres.per_job);
    const auto per_node = gpus_in(job.gres.per_node);
    const auto per_task = gpus_in(job.gres.per_task);
    const bool has_fixed_nodes = job.min_nodes > 0 && job.min_nodes == job.max_nodes;
    if (job.tasks_per_gpu > 0) {
        const auto gpus = std::max(in_all, product(per_node, std::max(job.min_nodes, 1U)));
        if (gpus == 0 && job.tasks < job.tasks_per_gpu)
            return failure("--ntasks-per-gpu needs GPUs or tasks; add --gpus or --ntasks");
        if (gpus == 0) job.gres.per_job = fmt::format("gpu:{}", job.tasks / job.tasks_per_gpu);
        if (gpus > 0) job.tasks = product(gpus, job.tasks_per_gpu);
    }
    if (per_task > 0 && job.tasks == 0 && in_all == 0 && has_fixed_nodes)
        job.tasks = product(job.min_nodes, std::max(job.tasks_per_node, 1U));

    Result<void> outcome;
    std::uint32_t nodes = has_fixed_nodes ? job.min_nodes : 0;
    gather(outcome, derive(nodes, in_all, per_node, "--gpus, the GPUs on each node and --nodes"));
    if (nodes > 0) job.min_nodes = job.max_nodes = nodes;
    gather(outcome, derive(job.tasks, in_all, per_task, "--gpus, --gpus-per-task and --ntasks"));
    gather(outcome, derive(job.tasks_per_node, per_node, per_task,
                           "the GPUs on each node, --gpus-per-task and --ntasks-per-node"));
    if (per_task > 0 && job.tasks == 0)
        gather(outcome, failure("--gpus-per-task needs a number of tasks; add --ntasks"));
    if (in_all > 0 && in_all < job.min_nodes)
        gather(outcome, failure("--gpus is less than --nodes, and each node needs one"));
    if (in_all > 0 && job.max_nodes > in_all) job.max_nodes = in_all;
    if (per_task > 0 && job.cpus_per_gpu > 0)
        job.cpus_per_task = product(per_task, job.cpus_per_gpu);
    return outcome;
}

void fill_in_defaults(JobSpec& job, const Partition& partition) {
    const auto& defaults = partition.defaults;
    const bool has_gpus = node_needs(job).gpus > 0;
    if (has_gpus && job.cpus_per_gpu == 0 && job.cpus_per_task == 0 && job.tasks_per_gpu == 0)
        job.cpus_per_gpu = defaults.cpus_per_gpu;
    if (!job.memory_is_default || job.memory_mb_per_gpu > 0) return;
    job.memory_mb = defaults.memory.per_cpu ? 0 : defaults.memory.mb;
    job.memory_mb_per_cpu = defaults.memory.per_cpu ? defaults.memory.mb : 0;
    job.all_memory = defaults.memory.mb == 0;
    if (has_gpus) job.memory_mb_per_gpu = defaults.memory_mb_per_gpu;
}

// Under MaxMemPerCPU, _valid_pn_min_mem() gives a job as many CPUs as its memory is worth.
void pay_for_memory(JobSpec& job, const MemorySetting& cap) {
    if (!cap.per_cpu || cap.mb == 0) return;
    if (job.memory_mb_per_cpu > cap.mb) {
        const auto factor = divided_up(job.memory_mb_per_cpu, cap.mb);
        job.cpus_per_task = product(std::max(job.cpus_per_task, 1U), factor);
        job.memory_mb_per_cpu = divided_up(job.memory_mb_per_cpu, factor);
        job.cpus = std::max(job.cpus, product(job.tasks, job.cpus_per_task));
        job.cpus_per_node = std::max(job.cpus_per_node, job.cpus_per_task);
    }
    job.cpus_per_node = std::max(job.cpus_per_node, divided_up(job.memory_mb, cap.mb));
    job.cpus = std::max(job.cpus, job.cpus_per_node);
}

// What _valid_pn_min_mem() takes --mem=0 for.
std::uint64_t memory_of_a_node(const Cluster& cluster, std::string_view partition) {
    const auto nodes = cluster.nodes_in(partition);
    return nodes.empty() ? 0 : cluster.inventory().nodes[index_of(nodes.front())].memory_mb;
}

// On how many threads of each core an exclusive job is sure to pay its memory for each CPU.
std::uint32_t charged_threads(const JobSpec& job, const Partition& partition) {
    if (partition.limits.max_memory.mb > 0 || partition.limits.max_cpus_per_node != unlimited ||
        job.sockets_per_node > 0 || job.cores_per_socket > 0 || job.tasks_per_socket > 0 ||
        job.overcommit) {
        return 0;
    }
    return job.threads_per_core > 0 || job.tasks_per_core > 0 ? 1 : unlimited;
}

JobSpec as_recorded(JobSpec job, const Cluster& cluster, const Partition& partition) {
    const auto& rules = cluster.facts.slurm;
    if (!job.qos_terms.lifts_min_nodes && job.min_nodes < partition.limits.min_nodes &&
        (job.max_nodes == 0 || job.max_nodes >= partition.limits.min_nodes)) {
        job.min_nodes = partition.limits.min_nodes;
    }
    if (rules.one_task_per_core && job.tasks_per_core == 0) job.tasks_per_core = 1;
    job.specialises_cores &= rules.jobs_may_specialise;
    fill_in_defaults(job, partition);
    pay_for_memory(job, partition.limits.max_memory);
    return job;
}

}  // namespace

Result<JobSpec> with_implied_figures(JobSpec job) {
    if (job.min_nodes == 0) job.min_nodes = job.required.size();
    if (job.tasks > 0) {
        job.min_nodes = std::min(job.min_nodes, job.tasks);
        job.max_nodes = std::min(job.max_nodes, job.tasks);
    }
    if (const auto derived = derive_from_gpus(job); !derived)
        return tl::unexpected(derived.error());
    if (job.tasks > 0 && job.tasks_per_node > 0) {
        job.min_nodes = std::max(job.min_nodes, divided_up(job.tasks, job.tasks_per_node));
        if (job.max_nodes > 0 && job.min_nodes > job.max_nodes)
            return failure("--ntasks is more than --nodes times --ntasks-per-node; change one");
    }
    const auto nodes = std::max(job.min_nodes, 1U);
    const auto tasks = job.tasks > 0 ? job.tasks : product(nodes, std::max(job.tasks_per_node, 1U));
    const auto task_cpus = std::max(job.cpus_per_task, 1U);
    job.cpus = std::max(job.cpus, job.overcommit ? nodes : product(tasks, task_cpus));
    job.cpus_per_node = std::max(job.cpus_per_node, task_cpus);
    return job;
}

JobSpec in_partition(JobSpec job, const Cluster& cluster, std::string_view name, bool has_span) {
    const auto& partition = cluster.partition(name);
    const auto& rules = cluster.facts.slurm;
    job = as_recorded(std::move(job), cluster, partition);
    if (!partition.counts_memory) job.memory_mb = job.memory_mb_per_cpu = job.memory_mb_per_gpu = 0;
    job.charged_threads = charged_threads(job, partition);
    job.layout_is_dictated |= partition.prefers_least_loaded || rules.is_dragonfly ||
                              (rules.topology_is_optional && !has_span && job.max_leaves == 0) ||
                              (rules.packs_serial_at_end && job.cpus <= 1);
    return job;
}

Result<void> check_partition_limits(const JobSpec& asked_for, const Cluster& cluster,
                                    std::string_view name) {
    // The limit on memory holds even where the partition counts none.
    const auto job = as_recorded(asked_for, cluster, cluster.partition(name));
    const auto& limits = cluster.partition(name).limits;
    const auto& qos = job.qos_terms;
    const auto beyond = [&](std::string_view asked, std::string_view key, const auto& limit) {
        return failure(
            fmt::format("the job asks for {}, but partition {} has {}={}; change that, or use "
                        "another partition",
                        asked, printable(name), key, limit));
    };
    const auto nodes = [](std::uint32_t count) {
        return fmt::format("{} node{}", count, count == 1 ? "" : "s");
    };
    // Slurm holds the top of a range against the limit too.
    if (const auto most = std::max(job.min_nodes, job.max_nodes);
        most > limits.max_nodes && !qos.lifts_max_nodes) {
        return beyond((most > job.min_nodes ? "up to " : "") + nodes(most), "MaxNodes",
                      limits.max_nodes);
    }
    if (job.max_nodes > 0 && job.max_nodes < limits.min_nodes && !qos.lifts_min_nodes)
        return beyond(nodes(job.max_nodes), "MinNodes", limits.min_nodes);
    if (job.minutes > limits.max_minutes && !qos.lifts_max_time) {
        const auto time = [](std::uint32_t count) {
            return count == unlimited ? "unlimited time" : format_wait(std::chrono::minutes{count});
        };
        return beyond(time(job.minutes), "MaxTime", time(limits.max_minutes));
    }
    const auto node_cpus = node_needs(job).cpus;
    if (node_cpus > limits.max_cpus_per_node) {
        return beyond(fmt::format("{} CPUs on a node", node_cpus), "MaxCPUsPerNode",
                      limits.max_cpus_per_node);
    }
    auto memory = std::max(job.memory_mb, job.memory_mb_per_cpu * node_cpus);
    if (job.all_memory && !job.memory_is_default) memory = memory_of_a_node(cluster, name);
    if (const auto& cap = limits.max_memory; !cap.per_cpu && cap.mb > 0 && memory > cap.mb)
        return beyond(fmt::format("{} MB on a node", memory), "MaxMemPerNode", cap.mb);
    return {};
}

bool gets_cpus_for_memory(const JobSpec& job, const Partition& partition) {
    const auto& cap = partition.limits.max_memory;
    return cap.per_cpu && cap.mb > 0 && !job.memory_is_default &&
           (job.all_memory || job.memory_mb > cap.mb * job.cpus_per_node);
}

// _resolve_shared_status() and job_limits_check() rewrite the job for each partition in turn.
std::string doubt_about_partitions(const JobSpec& job, const Cluster& cluster) {
    const auto is_exclusive = [&](const std::string& name) {
        return cluster.partition(name).is_exclusive;
    };
    if (!job.exclusive && std::ranges::any_of(job.partitions, is_exclusive) &&
        !std::ranges::all_of(job.partitions, is_exclusive))
        return "once Slurm has tried it in an exclusive partition, it may be exclusive in all";
    const bool is_capped = std::ranges::any_of(job.partitions, [&](const std::string& name) {
        const auto& cap = cluster.partition(name).limits.max_memory;
        return cap.per_cpu && cap.mb > 0 && job.memory_mb > cap.mb;
    });
    if (!is_capped || job.partitions.size() == 1) return "";
    return "only Slurm can judge the CPUs that MaxMemPerCPU adds to a job for several partitions";
}

bool hands_out_partial_sockets(const Cluster& cluster, std::string_view name) {
    const auto& partition = cluster.partition(name);
    if (!partition.allocates_sockets) return false;
    return partition.limits.max_cpus_per_node != unlimited ||
           std::ranges::any_of(cluster.nodes_in(name), [&](NodeId node) {
               return !cluster.inventory().nodes[index_of(node)].specialised_cores.empty() ||
                      cluster.facts.gpu_cores.contains(node);
           });
}

// The counterpart of esp_offer_request(), which reads the same from Slurm's own test.
Request request_for(const JobSpec& job, const Partition& partition, bool exclusive) {
    auto request = least_request(job);
    request.exclusive = exclusive;
    request.uses_gpus = node_needs(job).gpus > 0;
    const bool by_task = gpus_in(job.gres.per_task) > 0 && job.tasks > 0;
    const bool wants_total = request.gpus > 0 || by_task;
    if (by_task) request.gpus = 0;  // they are counted through the tasks
    if (!job.qos_terms.lifts_max_nodes)
        request.max_nodes = std::min(request.max_nodes, partition.limits.max_nodes);
    for (const auto most : {job.tasks, request.gpus, job.qos_terms.max_nodes}) {
        if (most > 0) request.max_nodes = std::min(request.max_nodes, most);
    }
    request.max_nodes = std::max(request.max_nodes, request.min_nodes);
    if (job.max_nodes > request.min_nodes) {
        request.count =
            job.use_min_nodes || wants_total ? Request::Count::fewest : Request::Count::most;
    }
    return request;
}

}  // namespace espalier
