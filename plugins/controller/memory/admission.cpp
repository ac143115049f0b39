// SPDX-License-Identifier: GPL-2.0-or-later
#include "controller/memory/admission.hpp"

#include <fmt/format.h>

#include <atomic>
#include <utility>

#include "job/memory_facts.hpp"
#include "slurm/controller/cluster.h"
#include "slurm/controller/job.h"
#include "slurm/controller/job_writes.h"
#include "slurm/controller/memory_notes.h"
#include "slurm/controller/submission.h"

namespace espalier::controller {
namespace {

// As of the last reading of the configuration. 22.05 clears cgroup.conf's values to read them
// again, outside the controller's locks.
std::atomic<MemorySite> settings;

template <typename Field, typename Parse>
Result<void> read_option(esp_submission* submission, std::string_view name, Parse parse,
                         Field& field) {
    const char* typed = esp_submission_variable(submission, option_variable(name).c_str());
    if (typed == nullptr) return {};
    const auto value = parse(typed);
    if (!value) return failure(fmt::format("--{}: {}", name, value.error().message));
    if (const auto able = check_memory_site(settings); !able) {
        return failure(fmt::format("--{}: {}; leave the option out, or ask the administrator", name,
                                   able.error().message));
    }
    field = *value;
    return {};
}

}  // namespace

MemorySite read_memory_site() {
    const auto read = esp_memory_settings_read();
    return settings = MemorySite{read.proctrack_cgroup, read.task_cgroup, read.constrains_ram,
                                 read.contains_jobs};
}

Result<void> admit_memory(esp_submission* submission, const SiteState&, JobRecord& record) {
    auto& asked = record.memory;
    auto done = read_option(submission, "on-oom", parse_on_oom, asked.on_oom);
    if (done) done = read_option(submission, "mem-warn", parse_memory_warning, asked.warning);
    if (done) done = read_option(submission, "mem-report", parse_memory_report, asked.report);
    return done;
}

void start_memory(esp_job* job, const SiteState& site, JobRecord& record) {
    auto& options = record.memory;
    options.watch.reset();
    if (check_memory_site(settings)) {
        options.watch =
            watch_for(options, site.policy.memory, esp_partition_name(esp_job_partition(job)));
    }
    // Those of an earlier run of a requeued job.
    if (const char* comment = esp_job_comment(job)) {
        const auto rest = remove_facts(comment);
        esp_job_set_comment(job, rest.empty() ? nullptr : rest.c_str());
    }
}

void start_unwatched(esp_job* job) {
    const char* text = esp_job_variable(job, record_variable);
    auto record = text ? decode_record(text) : JobRecord{};
    if (!record || !std::exchange(record->memory.watch, std::nullopt)) return;
    esp_job_set_variable(job, record_variable, encode_record(*record).c_str());
}

}  // namespace espalier::controller
