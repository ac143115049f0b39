// SPDX-License-Identifier: GPL-2.0-or-later
#include "controller/update.hpp"

#include <algorithm>
#include <memory>
#include <utility>

#include "controller/admission.hpp"
#include "controller/fit.hpp"
#include "controller/job_fields.hpp"
#include "mpi/stacks.hpp"
#include "slurm/controller/daemon.h"
#include "slurm/controller/job.h"
#include "slurm/controller/job_writes.h"

namespace espalier::controller {
namespace {

const char* sent(const esp_submission* changes, std::string_view option) {
    return esp_submission_variable(changes, update_variable(option).c_str());
}

void drop(std::string_view option, JobRecord& record) {
    if (option == "span") {
        record.span.reset();
        record.span_wait_began.reset();
    }
    if (option == "core-pool") record.core_pool.clear();
    if (option == "among") record.among.clear();
    if (option == "whole-nodes") record.whole_nodes.reset();
    if (option == "on-oom") record.memory.on_oom.reset();
    if (option == "mem-warn") record.memory.warning.reset();
    if (option == "mem-report") record.memory.report = false;
}

// A stack's constraint became part of the job's own at submission.
Result<void> change_stack(std::string_view name, const MpiRules& rules, JobRecord& record) {
    const auto before = find_stack(rules, record.mpi.stack).value_or(nullptr);
    const auto after = find_stack(rules, name.empty() ? no_stack : name);
    if (!after) return tl::unexpected(after.error());
    const auto* stack = *after;
    if (stack && !stack->constraint.empty() &&
        (!before || before->constraint != stack->constraint)) {
        return failure("--mpi-stack: that stack needs other nodes; submit the job again");
    }
    record.mpi.stack = stack ? stack->name : std::string(name.empty() ? "" : no_stack);
    return {};
}

}  // namespace

Result<void> update_options(esp_job* job, const esp_submission* changes, const SiteState& site) {
    if (std::ranges::none_of(job_options(), [&](auto& each) { return sent(changes, each.name); })) {
        return {};
    }
    if (!esp_job_is_pending(job) || esp_job_partition(job) == nullptr)
        return failure("it is not pending");
    JobNotes notes(job, site);
    auto record = notes.record();
    const std::unique_ptr<esp_submission, void (*)(esp_submission*)> again(esp_submission_like(job),
                                                                           esp_submission_free);
    for (const auto& option : job_options()) {
        const char* value = sent(changes, option.name);
        if (value != nullptr) drop(option.name, record);
        esp_submission_set_variable(again.get(), option_variable(option.name).c_str(),
                                    value != nullptr && *value != 0 ? value : nullptr);
    }
    if (auto done = read_options(again.get(), site, record); !done) return done;
    if (const char* name = sent(changes, mpi_stack_option)) {
        if (auto done = change_stack(name, site.policy.mpi, record); !done) return done;
    }
    const bool gives_up_nodes = notes.record().whole_nodes && !record.whole_nodes &&
                                !std::exchange(record.also_exclusive, false);
    if (gives_up_nodes) esp_submission_set_exclusive(again.get(), false);
    if (record.whole_nodes && !notes.record().whole_nodes)
        record.also_exclusive = esp_job_read_traits(job).asked_exclusive;
    if (const auto fit = check_fit(again.get(), record, site); !fit) {
        return tl::unexpected(fit.error());
    }
    notes.set_record(record);
    if (gives_up_nodes) give_up_whole_nodes(notes);
    give_fields_back(notes, site);
    if (record.priority) esp_job_try_again(job, *record.priority);
    if (site.policy.mode == Mode::active) JobNotes(job, site).note_updated();
    esp_wake_scheduler();
    return {};
}

}  // namespace espalier::controller
