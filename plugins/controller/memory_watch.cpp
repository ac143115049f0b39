// SPDX-License-Identifier: GPL-2.0-or-later
#include "controller/memory_watch.hpp"

#include <utility>

#include "job/memory_facts.hpp"
#include "slurm/controller/job.h"
#include "slurm/controller/job_writes.h"
#include "slurm/controller/memory_facts.h"

namespace espalier::controller {
namespace {

MemoryRun::Unit unit_of(const esp_memory_run& run) {
    if (run.mb_per_gpu != 0) return MemoryRun::Unit::gpu;
    if (run.all_memory) return MemoryRun::Unit::all;
    return run.mb_per_cpu != 0 ? MemoryRun::Unit::cpu : MemoryRun::Unit::node;
}

MemoryRun run_of(const esp_job* job) {
    const auto run = esp_memory_run_read(job);
    return {.restarts = run.restarts,
            .unit = unit_of(run),
            .unit_mb = run.mb_per_gpu != 0 ? run.mb_per_gpu : run.mb_per_cpu,
            .most_mb = run.most_mb_per_node,
            .several_tasks = run.several_tasks};
}

}  // namespace

void start_watched(SlurmJob& job) {
    const auto& cluster = job.cluster();
    auto record = job.record();
    record.memory.watch.reset();
    record.memory.run.reset();
    if (check_memory_site(cluster.facts.memory)) {
        record.memory.run = run_of(job.handle());
        record.memory.watch =
            watch_for(record.memory, cluster.policy.memory, job.terms().partition());
    }
    job.set_record(record);
    // Those of an earlier run of a requeued job.
    if (const char* comment = esp_job_comment(job.handle())) {
        const auto rest = remove_facts(comment);
        esp_job_set_comment(job.handle(), rest.empty() ? nullptr : rest.c_str());
    }
}

void start_unwatched(esp_job* job) {
    const char* text = esp_job_variable(job, record_variable);
    auto record = text ? decode_record(text) : JobRecord{};
    if (!record || !std::exchange(record->memory.watch, std::nullopt)) return;
    record->memory.run.reset();
    esp_job_set_variable(job, record_variable, encode_record(*record).c_str());
}

}  // namespace espalier::controller
