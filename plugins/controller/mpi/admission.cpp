// SPDX-License-Identifier: GPL-2.0-or-later
#include "controller/mpi/admission.hpp"

#include "base/text.hpp"
#include "controller/log.hpp"
#include "controller/mpi/task_fill.hpp"
#include "mpi/selector.hpp"
#include "mpi/stack_environment.hpp"
#include "mpi/stacks.hpp"
#include "slurm/controller/cluster.h"
#include "slurm/controller/job.h"
#include "slurm/controller/mpi_job.h"
#include "slurm/controller/submission.h"

namespace espalier::controller {
namespace {

StackWishes wishes_of(const esp_submission* submission) {
    const auto entry = [&](const std::string& name) -> std::optional<std::string> {
        const char* value = esp_submission_variable(submission, name.c_str());
        return value ? std::optional<std::string>(value) : std::nullopt;
    };
    const auto partitions = split(esp_submission_partition_names(submission), ',');
    return {entry(option_variable(mpi_stack_option)),
            entry(selector_variable),
            {partitions.begin(), partitions.end()}};
}

void add_constraint(esp_submission* submission, const std::string& constraint) {
    if (constraint.empty()) return;
    const char* own = esp_submission_read(submission, nullptr).constraint;
    esp_submission_set_constraint(submission, join_constraints(own, constraint).c_str());
    if (const std::string_view preferred = esp_submission_preference(submission);
        !preferred.empty()) {
        esp_submission_set_preference(submission, join_constraints(preferred, constraint).c_str());
    }
}

// The value of stack_variable; empty for none.
std::string stack_at_start(const esp_job* job, const MpiRules& rules, const MpiOptions& options) {
    if (options.stack.empty()) {
        // It is too late for a constraint.
        const auto* stack = default_stack(rules, esp_partition_name(esp_job_partition(job)));
        return stack && stack->constraint.empty() ? encode_stack(*stack) : "";
    }
    const auto stack = find_stack(rules, options.stack);
    if (stack) return *stack ? encode_stack(**stack) : "";
    log(ESP_LOG_ERROR, "JobId={} starts without its MPI stack: {}", esp_job_id(job),
        stack.error().message);
    return options.stack;  // with no description, so that the job's commands warn
}

}  // namespace

Result<void> admit_mpi(esp_submission* submission, const SiteState& site, JobRecord& record) {
    if (site.policy.mode == Mode::off) return {};
    const auto choice = choose_stack(site.policy.mpi, wishes_of(submission));
    if (!choice) return tl::unexpected(choice.error());
    const auto* stack = choice->stack;
    if (site.policy.mode == Mode::observe) {
        if (stack) {
            log(ESP_LOG_INFO, "observe: would have given MPI stack {} to a job of user {}",
                stack->name, esp_submission_read(submission, nullptr).user);
        }
        return {};
    }
    admit_fill(submission, record);
    if (!choice->warning.empty()) esp_submission_tell(submission, choice->warning.c_str());
    if (choice->opted_out) record.mpi.stack = no_stack;
    if (stack) {
        record.mpi.stack = stack->name;
        add_constraint(submission, stack->constraint);
    }
    return {};
}

void start_mpi(esp_job* job, const SiteState& site, JobRecord& record) {
    const auto stack = stack_at_start(job, site.policy.mpi, record.mpi);
    esp_job_export(job, stack_variable, stack.empty() ? nullptr : stack.c_str());
    export_fill(job, record);
}

}  // namespace espalier::controller
