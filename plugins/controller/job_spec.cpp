// SPDX-License-Identifier: GPL-2.0-or-later
#include "controller/job_spec.hpp"

#include <algorithm>

#include "controller/cluster_facts.hpp"
#include "slurm/controller/cluster.h"
#include "slurm/controller/job.h"

namespace espalier::controller {
namespace {

// Slurm writes these two like a list of GRES, "gres:gpu:4", with the amount for the count.
std::uint32_t for_each_gpu(const char* list) {
    return list != nullptr ? gpus_in(list) : 0;
}

JobSpec spec_of(const esp_submitted_job& job) {
    return {.user = job.user,
            .min_nodes = job.min_nodes,
            .max_nodes = job.max_nodes,
            .cpus = job.cpus,
            .tasks = job.tasks,
            .tasks_per_node = job.tasks_per_node,
            .cpus_per_task = job.cpus_per_task,
            .cpus_per_node = job.cpus_per_node,
            .threads_per_core = job.threads_per_core,
            .overcommit = job.overcommit,
            .memory_mb = job.memory_mb,
            .memory_mb_per_cpu = job.memory_mb_per_cpu,
            .memory_is_default = job.memory_is_default,
            .all_memory = job.all_memory,
            .charged_threads = job.charged_threads,
            .exclusive = job.exclusive,
            .specialises_cores = job.specialises_cores,
            .gres = {.per_job = job.gres_per_job,
                     .per_node = job.gres_per_node,
                     .per_socket = job.gres_per_socket,
                     .per_task = job.gres_per_task},
            .cpus_per_gpu = std::max(for_each_gpu(job.cpus_per_gres), job.default_cpus_per_gpu),
            .memory_mb_per_gpu = std::max<std::uint64_t>(for_each_gpu(job.memory_per_gres),
                                                         job.default_memory_mb_per_gpu),
            .binds_gpus = job.binds_gpus,
            .constraint = job.constraint,
            .required = node_list(job.required),
            .excluded = node_list(job.excluded),
            .minutes = job.minutes,
            .tasks_per_socket = job.tasks_per_socket,
            .tasks_per_gpu = job.tasks_per_gpu,
            .sockets_per_node = job.sockets_per_node,
            .segment = job.segment,
            .contiguous = job.contiguous};
}

JobSpec spec_in(esp_submission* submission, const esp_partition* partition, const Terms& terms) {
    auto spec = spec_of(esp_submission_read(submission, partition));
    if (partition == nullptr) return spec;
    spec.layout_is_dictated =
        esp_submission_choice_is_dictated(submission, partition, terms.has_span());
    if (terms.may_be_member()) {
        const auto accounting = esp_submission_accounting(submission, partition);
        spec.qos = accounting.qos;
        spec.account = accounting.account;
    }
    return spec;
}

}  // namespace

JobSpec traits_of(const esp_job* job) {
    const auto traits = esp_job_read_traits(job);
    return {.user = traits.user,
            .qos = traits.qos,
            .account = traits.account,
            .all_memory = traits.all_memory,
            .exclusive = traits.exclusive,
            .specialises_cores = traits.specialises_cores,
            .gres = {.per_job = traits.gres[0],
                     .per_node = traits.gres[1],
                     .per_socket = traits.gres[2],
                     .per_task = traits.gres[3]}};
}

JobSpec size_of(const esp_job* job) {
    return spec_of(esp_job_read_request(job));
}

JobSpec whole_spec_of(const esp_job* job) {
    auto spec = size_of(job);
    auto traits = traits_of(job);
    spec.user = traits.user;
    spec.qos = std::move(traits.qos);
    spec.account = std::move(traits.account);
    spec.all_memory = traits.all_memory;
    spec.exclusive = traits.exclusive;
    spec.specialises_cores = traits.specialises_cores;
    return spec;
}

Applicant applicant_of(esp_submission* submission) {
    const esp_partition* const* first = nullptr;
    const auto count = esp_submission_partitions(submission, &first);
    Applicant applicant;
    std::map<std::string_view, const esp_partition*> by_name;
    for (const auto* partition : std::span(first, count)) {
        applicant.partitions.emplace_back(esp_partition_name(partition));
        by_name[esp_partition_name(partition)] = partition;
    }
    applicant.spec = [submission, by_name = std::move(by_name)](const Terms& terms) {
        const auto found = by_name.find(terms.partition());
        return spec_in(submission, found != by_name.end() ? found->second : nullptr, terms);
    };
    return applicant;
}

TypedOptions options_in(const esp_submission* submission,
                        std::string (*variable)(std::string_view)) {
    TypedOptions typed;
    for (const auto& option : job_options()) {
        if (const char* value = esp_submission_variable(submission, variable(option.name).c_str()))
            typed.emplace(option.name, value);
    }
    return typed;
}

}  // namespace espalier::controller
