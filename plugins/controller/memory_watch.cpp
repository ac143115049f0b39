// SPDX-License-Identifier: GPL-2.0-or-later
#include "controller/memory_watch.hpp"

#include <utility>

#include "job/memory_facts.hpp"
#include "slurm/controller/job.h"
#include "slurm/controller/job_writes.h"

namespace espalier::controller {

void start_watched(SlurmJob& job) {
    const auto& cluster = job.cluster();
    auto record = job.record();
    record.memory.watch.reset();
    if (check_memory_site(cluster.facts.memory))
        record.memory.watch =
            watch_for(record.memory, cluster.policy.memory, job.terms().partition());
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
    esp_job_set_variable(job, record_variable, encode_record(*record).c_str());
}

}  // namespace espalier::controller
