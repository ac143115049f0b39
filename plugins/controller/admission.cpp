// SPDX-License-Identifier: GPL-2.0-or-later
#include "controller/admission.hpp"

#include <algorithm>

#include "compat/cluster.h"
#include "compat/submission.h"
#include "controller/memory/admission.hpp"
#include "controller/mpi/admission.hpp"
#include "policy/job_record.hpp"
#include "policy/refusal.hpp"
#include "topology/idle_cluster.hpp"

namespace espalier::controller {
namespace {

Request request_of(const esp_submitted_job& job) {
    Request request{.min_nodes = std::max(job.min_nodes, 1U),
                    .max_nodes = job.max_nodes > 0 ? job.max_nodes : unlimited,
                    .cpus = job.cpus,
                    .gpus = gpus_in(job.gres_per_job)};
    if (job.tasks > 0 && job.tasks_per_node > 0) {
        request.min_nodes = std::max(request.min_nodes, (job.tasks - 1) / job.tasks_per_node + 1);
    }
    return request;
}

NodeNeeds needs_of(const esp_submitted_job& job) {
    const auto task_cpus = std::max(job.cpus_per_task, 1U);
    const bool in_tasks = !job.overcommit && job.cpus <= std::uint64_t{job.tasks} * task_cpus;
    return {.cpus = job.cpus_per_node,
            .cpus_per_task = in_tasks ? task_cpus : 0,
            .threads_per_core = job.threads_per_core,
            .memory_mb = job.memory_mb,
            .memory_mb_per_cpu = job.memory_mb_per_cpu,
            .gpus = std::max(gpus_in(job.gres_per_node), std::min(gpus_in(job.gres_per_job), 1U)),
            .gpus_per_task = gpus_in(job.gres_per_task),
            .constraint = job.constraint};
}

std::vector<Candidate> idle_candidates(const esp_submitted_job& job,
                                       const esp_partition* partition) {
    // Later releases take a --nodelist that is longer than -N as the nodes to choose among.
    const bool among = job.max_nodes > 0 && esp_nodes_count(job.required) > job.max_nodes;
    const auto needs = needs_of(job);
    std::vector<Candidate> candidates;
    for (const auto id : node_list(esp_partition_nodes(partition))) {
        const auto number = static_cast<std::uint32_t>(index_of(id));
        const bool listed = esp_nodes_contain(job.required, number);
        esp_node node;
        if ((among && !listed) || esp_nodes_contain(job.excluded, number) ||
            !esp_node_read(number, &node)) {
            continue;
        }
        auto candidate = idle_candidate({id, node.cpus, node.threads_per_core, node.memory_mb,
                                         node.gpus, node.weight, node.features},
                                        needs);
        if (!candidate) continue;
        candidate->required = listed && !among;
        candidates.push_back(*candidate);
    }
    return candidates;
}

// Fails only if the job is impossible in every partition that it asks for.
Result<void> check_fit(esp_submission* submission, const std::optional<Span>& asked,
                       const SiteState& site) {
    const esp_partition* const* partitions = nullptr;
    const auto count = esp_submission_partitions(submission, &partitions);
    Result<void> first_refusal;
    for (const auto* partition : std::span(partitions, count)) {
        const auto& rules = site.policy.rules_for(esp_partition_name(partition));
        const bool has_span = rules.span_for(asked).kind != Span::Kind::none;
        const Confinement confinement = confinement_of(
            asked, rules, esp_submission_layout_is_dictated(submission, partition, has_span));
        if (!may_exclude(confinement, site.fabric)) return {};
        const auto job = esp_submission_read(submission);
        auto verdict = check_confinement(confinement, site.fabric, idle_candidates(job, partition),
                                         request_of(job), site.policy.levels);
        if (verdict) return {};
        if (first_refusal) first_refusal = std::move(verdict);
    }
    return first_refusal;
}

}  // namespace

Result<void> admit(esp_submission* submission, const SiteState* site) {
    // Whatever record arrives with a job is the user's own writing.
    esp_submission_set_variable(submission, record_variable, nullptr);
    const char* typed = esp_submission_variable(submission, option_variable("span").c_str());
    if (site == nullptr) {
        if (typed == nullptr) return {};
        return failure("--span is not in force until slurmctld is restarted; submit without it");
    }

    JobRecord record;
    if (typed != nullptr) {
        const auto span = read_span_option(typed, site->fabric, site->policy.levels);
        if (!span) return tl::unexpected(span.error());
        record.span = *span;
    }
    if (const auto whole =
            esp_submission_variable(submission, option_variable("whole-nodes").c_str())) {
        record.whole_nodes = parse_whole_nodes(whole).value_or(WholeNodes{});
    }
    if (auto done = admit_memory(submission, *site, record); !done) return done;
    if (auto done = admit_mpi(submission, *site, record); !done) return done;
    if (record != JobRecord{}) {
        esp_submission_set_variable(submission, record_variable, encode_record(record).c_str());
    }
    if (site->policy.mode == Mode::off) return {};
    return check_fit(submission, record.span, *site);
}

}  // namespace espalier::controller
