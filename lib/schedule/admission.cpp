// SPDX-License-Identifier: GPL-2.0-or-later
#include "schedule/admission.hpp"

#include <fmt/format.h>

#include <utility>

#include "mpi/stacks.hpp"
#include "schedule/confinement.hpp"
#include "schedule/slice_fit.hpp"

namespace espalier {
namespace {

Result<void> check_containment(const Cluster& cluster, const TypedOptions& typed) {
    for (const auto& option : job_options()) {
        if (option.concern != JobOption::Concern::memory || !typed.contains(option.name)) continue;
        return check_memory_site(cluster.facts.memory).map_error([&](const Error& lack) {
            return Error{fmt::format("--{}: {}; leave the option out, or ask the administrator",
                                     option.name, lack.message)};
        });
    }
    return {};
}

// On a tree, Slurm accepts --segment and does nothing about it.
Result<void> admit_slices(const Cluster& cluster, const TypedOptions& typed, const Applicant& job,
                          JobRecord& record) {
    const auto& fabric = cluster.deepest_fabric(job.partitions);
    const auto spec = job.spec(Terms(cluster, record, ""));
    const bool by_segment = record.slices.empty() && spec.segment > 0 && !fabric.empty();
    if (by_segment) record.slices = {{.nodes = spec.segment, .level = 1}};
    if (!by_segment && !typed.contains(slice_option)) return {};
    return check_slices(record.slices, spec, fabric, cluster.policy.levels);
}

// The stack's own name. Its constraint became part of the job's at submission, so it cannot change.
Result<std::string> changed_stack(const MpiRules& rules, std::string_view from,
                                  std::string_view to) {
    if (to.empty()) return "";
    const auto* before = find_stack(rules, from).value_or(nullptr);
    return find_stack(rules, to).and_then([&](const MpiStack* after) -> Result<std::string> {
        if (after == nullptr) return std::string(no_stack);
        if (!after->constraint.empty() && (!before || before->constraint != after->constraint))
            return failure("--mpi-stack: that stack needs other nodes; submit the job again");
        return after->name;
    });
}

}  // namespace

Result<void> admit_options(const Cluster& cluster, const TypedOptions& typed, const Applicant& job,
                           JobRecord& record) {
    const auto& levels = cluster.policy.levels;
    // Outside mode active a refused job is queued all the same, so its record takes nothing that
    // has not passed.
    auto wanted = record;
    if (auto done = read_options(typed, levels, wanted); !done) return done;
    if (wanted.span && typed.contains(span_option)) {
        if (auto done =
                check_span_level(*wanted.span, cluster.deepest_fabric(job.partitions), levels);
            !done)
            return done;
    }
    if (auto done = admit_slices(cluster, typed, job, wanted); !done) return done;
    if (wanted.whole_nodes && wanted.whole_nodes->fill &&
        job.spec(Terms(cluster, wanted, "")).tasks_per_node > 0) {
        return failure(
            "--whole-nodes=fill starts a task for each core, whatever a node's size; leave out "
            "--ntasks-per-node");
    }
    return check_containment(cluster, typed).map([&] { record = std::move(wanted); });
}

Result<Update> update_options(const Cluster& cluster, const TypedOptions& changes,
                              const Applicant& job, const JobRecord& before, bool is_exclusive) {
    auto record = before;
    for (const auto& option : job_options()) {
        if (changes.contains(option.name)) option.field.drop(record);
    }
    auto typed = changes;
    std::erase_if(typed, [](const auto& change) { return change.second.empty(); });
    if (const auto done = admit_options(cluster, typed, job, record); !done)
        return tl::unexpected(done.error());
    if (changes.contains(mpi_stack_option)) {
        const auto stack = changed_stack(cluster.policy.mpi, before.mpi_stack, record.mpi_stack);
        if (!stack) return tl::unexpected(stack.error());
        record.mpi_stack = *stack;
    }
    const bool gives_up =
        before.whole_nodes && !record.whole_nodes && !std::exchange(record.also_exclusive, false);
    if (record.whole_nodes && !before.whole_nodes) record.also_exclusive = is_exclusive;
    const auto spec_after = [&](const Terms& terms) {
        auto spec = job.spec(terms);
        spec.exclusive &= !gives_up;
        return spec;
    };
    return check_fit(cluster, record, {.partitions = job.partitions, .spec = spec_after})
        .map(
            [&](const Fit&) { return Update{.record = record, .gives_up_whole_nodes = gives_up}; });
}

}  // namespace espalier
