// SPDX-License-Identifier: GPL-2.0-or-later
#include "controller/mpi_stack.hpp"

#include "base/text.hpp"
#include "controller/log.hpp"
#include "job/options.hpp"
#include "mpi/selector.hpp"
#include "mpi/stack_environment.hpp"
#include "mpi/stacks.hpp"
#include "slurm/controller/job.h"
#include "slurm/controller/job_writes.h"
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
    return {.option = entry(option_variable(mpi_stack_option)),
            .selector = entry(selector_variable),
            .partitions = {partitions.begin(), partitions.end()}};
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

// The record has the name alone, whoever chose it.
bool is_default_of(const SlurmJob& job, const MpiStack& stack) {
    if (esp_job_variable(job.handle(), option_variable(mpi_stack_option).c_str())) return false;
    const char* selector = esp_job_variable(job.handle(), selector_variable);
    const auto usual =
        choose_stack(job.cluster().policy.mpi,
                     {.option = {},
                      .selector = selector ? std::optional<std::string>(selector) : std::nullopt,
                      .partitions = {std::string(job.terms().partition())}});
    return usual && usual->stack == &stack;
}

// The value of stack_variable; empty for none.
std::string stack_at_start(const SlurmJob& job) {
    const auto& rules = job.cluster().policy.mpi;
    const auto& name = job.record().mpi_stack;
    if (name.empty()) {
        // It is too late for a constraint.
        const auto* stack = default_stack(rules, job.terms().partition());
        if (!stack || !stack->constraint.empty()) return "";
        return encode_stack({.stack = *stack, .is_default = true});
    }
    const auto stack = find_stack(rules, name);
    if (stack && !*stack) return "";
    if (stack) return encode_stack({.stack = **stack, .is_default = is_default_of(job, **stack)});
    log(ESP_LOG_ERROR, "JobId={} starts without its MPI stack: {}", job.id(),
        stack.error().message);
    return name;  // with no description, so that the job's commands warn
}

}  // namespace

Result<void> admit_stack(esp_submission* submission, const Cluster& cluster, JobRecord& record) {
    record.mpi_stack.clear();
    if (cluster.policy.mode == Mode::off) return {};
    const auto choice = choose_stack(cluster.policy.mpi, wishes_of(submission));
    if (!choice) return tl::unexpected(choice.error());
    const auto* stack = choice->stack;
    if (cluster.policy.mode == Mode::observe) {
        if (stack) {
            log(ESP_LOG_INFO, "observe: would have given MPI stack {} to a job of user {}",
                stack->name, esp_submission_read(submission, nullptr).user);
        }
        return {};
    }
    if (!choice->warning.empty()) esp_submission_tell(submission, choice->warning.c_str());
    if (choice->opted_out) record.mpi_stack = no_stack;
    if (stack) {
        record.mpi_stack = stack->name;
        add_constraint(submission, stack->constraint);
    }
    return {};
}

void export_stack(const SlurmJob& job) {
    const auto stack = stack_at_start(job);
    esp_job_export(job.handle(), stack_variable, stack.empty() ? nullptr : stack.c_str());
}

}  // namespace espalier::controller
