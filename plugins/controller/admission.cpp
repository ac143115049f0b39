// SPDX-License-Identifier: GPL-2.0-or-later
#include "controller/admission.hpp"

#include <fmt/format.h>

#include "compat/submission.h"
#include "controller/fit.hpp"
#include "controller/memory/admission.hpp"
#include "controller/mpi/admission.hpp"
#include "policy/refusal.hpp"

namespace espalier::controller {
namespace {

const char* typed(const esp_submission* submission, std::string_view option) {
    return esp_submission_variable(submission, option_variable(option).c_str());
}

// As job_fields.hpp says, and ahead of Slurm's first look at the job.
void set_exclusiveness(esp_submission* submission, const Fit& fit, JobRecord& record) {
    const auto job = esp_submission_read(submission, nullptr);
    if (!job.exclusive && !job.specialises_cores && !record.whole_nodes) return;
    record.also_exclusive = record.whole_nodes && (job.exclusive || job.specialises_cores);
    esp_submission_set_exclusive(submission, !fit.leaves_cores);
    if (!fit.leaves_cores) return;
    record.exclusive = !record.whole_nodes;
    if (job.specialises_cores) record.core_spec = job.core_spec;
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
        set_exclusiveness(submission, *fit, record);
        tell_of_sharing(submission, *fit, site);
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
