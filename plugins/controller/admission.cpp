// SPDX-License-Identifier: GPL-2.0-or-later
#include "controller/admission.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "controller/fit.hpp"
#include "controller/housekeeping.hpp"
#include "controller/memory/admission.hpp"
#include "controller/mpi/admission.hpp"
#include "schedule/refusal.hpp"
#include "slurm/controller/cluster.h"
#include "slurm/controller/daemon.h"
#include "slurm/controller/submission.h"

namespace espalier::controller {
namespace {

const char* typed(const esp_submission* submission, std::string_view option) {
    return esp_submission_variable(submission, option_variable(option).c_str());
}

// To Slurm, a job for whole nodes is an exclusive one, and stays so if Espalier is taken away.
void set_exclusiveness(esp_submission* submission, JobRecord& record) {
    if (!record.whole_nodes) return;
    const auto job = esp_submission_read(submission, nullptr);
    record.also_exclusive = job.exclusive || job.specialises_cores;
    esp_submission_set_exclusive(submission, true);
}

// Behind pending members, srun's job would wait for the scheduling pass that comes once a minute.
void hasten_members(esp_submission* submission, const SiteState& site) {
    const esp_partition* const* partitions = nullptr;
    const auto count = esp_submission_partitions(submission, &partitions);
    if (std::ranges::any_of(std::span(partitions, count), [&](const esp_partition* partition) {
            return site.queueing.separate_partitions.contains(esp_partition_name(partition));
        })) {
        esp_wake_scheduler();
    }
}

void tell_of_sharing(esp_submission* submission, const Fit& fit, const SiteState& site) {
    if (!fit.may_share) return;
    const auto& pool = site.policy.pools[*fit.may_share];
    const auto cores = fmt::format("{} core{}", pool.cores, pool.cores == 1 ? "" : "s");
    const auto line = fit.inside
                          ? fmt::format(
                                "the job gets only the {} of pool {} on each node, and other jobs "
                                "may share the nodes",
                                cores, pool.name)
                          : fmt::format(
                                "pool {} keeps {} on each of its nodes, so its jobs may share them "
                                "with this one; --whole-nodes=strict avoids such nodes",
                                pool.name, cores);
    esp_submission_tell(submission, line.c_str());
}

Result<void> fill_record(esp_submission* submission, const SiteState& site, JobRecord& record) {
    if (auto done = read_options(submission, site, record); !done) return done;
    if (auto done = admit_mpi(submission, site, record); !done) return done;
    if (site.policy.mode == Mode::off) return {};
    const auto fit = check_fit(submission, record, site);
    if (!fit) return tl::unexpected(fit.error());
    if (site.policy.mode == Mode::active) {
        set_exclusiveness(submission, record);
        tell_of_sharing(submission, *fit, site);
        hasten_members(submission, site);
        // Slurm does not test a held job, and a test is what writes the comment.
        if (esp_submission_is_held(submission)) look_for_held_jobs_soon();
    }
    return {};
}

}  // namespace

// The client has checked them too, but it is the user's program.
Result<void> read_options(esp_submission* submission, const SiteState& site, JobRecord& record) {
    for (const auto& option : job_options()) {
        const char* value = typed(submission, option.name);
        if (value == nullptr) continue;
        if (const auto checked = option.check(value); !checked) {
            return failure(fmt::format("--{}: {}", option.name, checked.error().message));
        }
    }
    if (const char* value = typed(submission, "span")) {
        const esp_partition* const* partitions = nullptr;
        const auto count = esp_submission_partitions(submission, &partitions);
        const auto span =
            read_span_option(value, site.deepest_fabric({partitions, count}), site.policy.levels);
        if (!span) return tl::unexpected(span.error());
        record.span = *span;
    }
    if (const char* value = typed(submission, "core-pool"))
        record.core_pool = parse_pool_name(value).value();
    if (const char* value = typed(submission, "among")) record.among = value;
    if (const char* value = typed(submission, "whole-nodes"))
        record.whole_nodes = parse_whole_nodes(value).value();
    if (record.whole_nodes && record.whole_nodes->fill &&
        esp_submission_read(submission, nullptr).tasks_per_node > 0) {
        return failure(
            "--whole-nodes=fill starts a task for each core, whatever a node's size; leave out "
            "--ntasks-per-node");
    }
    return admit_memory(submission, site, record);
}

std::optional<std::string_view> first_option(const esp_submission* submission) {
    for (const auto& option : job_options()) {
        if (typed(submission, option.name) != nullptr) return option.name;
    }
    return std::nullopt;
}

Result<void> admit(esp_submission* submission, const SiteState* site) {
    // Whatever record arrives with a job is the user's own writing.
    esp_submission_set_variable(submission, record_variable, nullptr);
    if (site == nullptr) {
        const auto option = first_option(submission);
        if (!option) return {};
        return failure(fmt::format(
            "--{} is not in force until slurmctld is restarted; submit without it", *option));
    }
    JobRecord record;
    auto verdict = fill_record(submission, *site, record);
    // Outside mode active a refused job is queued all the same.
    if (record != JobRecord{})
        esp_submission_set_variable(submission, record_variable, encode_record(record).c_str());
    return verdict;
}

}  // namespace espalier::controller
