// SPDX-License-Identifier: GPL-2.0-or-later
#include "programs/espalier/metrics/command.hpp"

#include <fmt/core.h>

#include "base/text.hpp"
#include "job/comment.hpp"
#include "programs/espalier/jobs/job.hpp"
#include "programs/espalier/jobs/live_load.hpp"
#include "programs/espalier/jobs/pool_use.hpp"
#include "programs/espalier/metrics/gauges.hpp"
#include "programs/espalier/terminal.hpp"
#include "schedule/prediction/partition_room.hpp"

namespace espalier::cli {
namespace {

Labels on_level(const std::string& partition, std::size_t position) {
    return {{"partition", partition}, {"level", std::to_string(position + 1)}};
}

void add_room(const Scene& scene, const std::string& partition, Gauges& gauges) {
    const auto room = room_in(*scene.cluster, scene.load, partition);
    const Labels whole{{"partition", partition}};
    gauges.add("nodes", "Nodes of the partition, in any state.", whole,
               scene.cluster->nodes_in(partition).size());
    gauges.add("free_nodes", "Nodes that a job could have to itself now.", whole, room.free.nodes);
    gauges.add("free_cpus", "CPUs that a job could have now.", whole, room.free.cpus);
    for (std::size_t at = 0; at < room.largest.size(); ++at) {
        gauges.add("largest_job_nodes", "The most free nodes under one switch of the level.",
                   on_level(partition, at), room.largest[at].nodes);
        gauges.add("largest_job_cpus", "The most free CPUs under one switch of the level.",
                   on_level(partition, at), room.largest[at].cpus);
    }
}

void add_running(const Scene& scene, const std::string& partition, Gauges& gauges) {
    const auto levels = job_levels_in(*scene.cluster, scene.load, partition);
    if (levels.by_level.empty()) return;
    for (std::size_t at = 0; at < levels.by_level.size(); ++at) {
        gauges.add("running_jobs",
                   "Running jobs on two or more nodes, by the lowest switch above those.",
                   on_level(partition, at), levels.by_level[at].jobs);
        gauges.add("running_job_nodes", "The nodes of those jobs.", on_level(partition, at),
                   levels.by_level[at].nodes);
    }
    gauges.add("running_jobs_above_best_level",
               "Running jobs that would fit under a lower switch if the partition were empty.",
               {{"partition", partition}}, levels.above_best);
}

void add_held_back(const Scene& scene, std::span<const Job> jobs, Gauges& gauges) {
    std::map<std::pair<std::string, Holdup>, std::uint64_t> counts;
    for (const auto& job : jobs) {
        // Slurm does not test a job that is held or has to wait for a time, so its comment is old.
        if (!is_pending(job) || job.priority == 0 || job.eligible_time > scene.load.now ||
            !scene.cluster->is_active()) {
            continue;
        }
        const auto partitions = text_of(job.partition);
        if (const auto holdup = sole_holdup(read_comment(text_of(job.system_comment))))
            ++counts[{std::string(split(partitions, ',').front()), *holdup}];
    }
    for (const auto& [partition, settings] : scene.cluster->facts.partitions) {
        for (const auto& [holdup, name] :
             {std::pair{Holdup::span, "span"}, {Holdup::slice, "slice"}}) {
            gauges.add("held_back_jobs",
                       "Pending jobs that could start now but for their span or slice.",
                       {{"partition", partition}, {"by", name}}, counts[{partition, holdup}]);
        }
    }
}

void add_pool(const PoolSpec& pool, const PoolUse& use, Gauges& gauges) {
    const Labels labels{{"pool", pool.name}};
    gauges.add("pool_cpus", "CPUs that the pool sets aside.", labels, use.cpus);
    gauges.add("pool_used_cpus", "CPUs of the pool in use, also on loan.", labels, use.used_cpus);
    gauges.add("pool_memory_bytes", "Memory that the pool sets aside.", labels,
               use.memory_mb << 20);
    gauges.add("pool_lent_cpus", "CPUs of the pool on loan.", labels, use.lent_cpus);
    gauges.add("pool_borrowing_jobs", "Jobs that have CPUs of the pool on loan.", labels,
               use.borrowers.size());
    GpuUse gpus;
    for (const auto& [kind, each] : use.gpus) {
        gpus.count += each.count;
        gpus.used += each.used;
    }
    if (!pool.is_per_gpu()) return;
    gauges.add("pool_gpus", "GPUs that own a share of the pool.", labels, gpus.count);
    gauges.add("pool_used_gpus", "Those GPUs in use.", labels, gpus.used);
}

Gauges gauges_of(const Scene& scene, std::span<const Job> jobs) {
    Gauges gauges;
    gauges.add("active", "1 if the controller runs Espalier in mode active.", {},
               scene.cluster->is_active() ? 1 : 0);
    for (const auto& [partition, settings] : scene.cluster->facts.partitions) {
        add_room(scene, partition, gauges);
        add_running(scene, partition, gauges);
    }
    add_held_back(scene, jobs, gauges);
    const auto uses = use_of_pools(scene);
    for (std::size_t at = 0; at < uses.size(); ++at)
        add_pool(scene.cluster->policy.pools[at], uses[at], gauges);
    return gauges;
}

Result<Status> run(const Call& call) {
    auto scene = live_scene();
    const auto jobs = scene.and_then([](Scene& live) {
        return add_reservations(live).and_then([&] { return add_running_jobs(live); });
    });
    if (!jobs) return tl::unexpected(jobs.error());
    if (scene->report && scene->report->hides_from_caller(PRIVATE_DATA_JOBS))
        complain("PrivateData may hide jobs from you; run this as SlurmUser or an operator");
    const auto gauges = gauges_of(*scene, {(*jobs)->job_array, (*jobs)->record_count});
    if (call.json()) {
        print_json(gauges.as_fields());
    } else {
        fmt::print("{}", gauges.as_text());
    }
    return Status::ok;
}

}  // namespace

Command metrics_command() {
    return {.name = "metrics",
            .summary = "Print free room, pools and waiting spans for Prometheus",
            .examples = {{"metrics", "In the format of node_exporter's text collector"}},
            .options = {json_option()},
            .run = run};
}

}  // namespace espalier::cli
