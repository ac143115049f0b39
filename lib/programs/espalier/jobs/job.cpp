// SPDX-License-Identifier: GPL-2.0-or-later
#include "programs/espalier/jobs/job.hpp"

#include <fmt/core.h>
#include <slurm/slurm_errno.h>
#include <algorithm>

#include "base/text.hpp"
#include "schedule/prediction/slurm_defaults.hpp"
#include "slurm/client/api.h"

namespace espalier::cli {
namespace {

std::uint32_t given(std::uint32_t value, std::uint32_t missing) {
    return value >= missing ? 0 : value;
}

// "gres/gpu:2,cpu=4" becomes "gpu:2".
std::string gres_in(const char* resources) {
    const auto text = text_of(resources);
    std::string list;
    for (const auto item : split(text, ',')) {
        if (item.starts_with("gres") && item.size() > 5)
            list += fmt::format("{}{}", list.empty() ? "" : ",", item.substr(5));
    }
    return list;
}

// Slurm writes a partition's default there too, but without the prefix that gres_in() looks for.
std::uint32_t for_each_gpu(const char* resources) {
    return gpus_in(gres_in(resources));
}

// Slurm has worked the job's nodes out from its tasks, and may show that as the top of its range.
bool range_may_be_a_guess(const Job& job) {
    return job.max_nodes == job.num_nodes && given(job.ntasks_per_node, NO_VAL16) == 0 &&
           given(job.cpus_per_task, NO_VAL16) <= 1 && given(job.ntasks_per_core, NO_VAL16) == 0;
}

// Whether the guess is what its tasks come to on the largest nodes of one of its partitions.
bool follows_from_tasks(const Job& job, const JobSpec& spec, const Cluster& cluster) {
    return std::ranges::any_of(spec.partitions, [&](const std::string& partition) {
        std::uint64_t most_cpus = 1;
        for (const auto node : cluster.nodes_in(partition))
            most_cpus = std::max<std::uint64_t>(most_cpus,
                                                cluster.facts.node(node).value_or(NodeSpec{}).cpus);
        return (job.num_tasks + most_cpus - 1) / most_cpus == job.max_nodes;
    });
}

void read_size(const Job& job, const Cluster& cluster, JobSpec& spec) {
    const auto least = std::max(count_asked(job, "node"), 1U);
    spec.min_nodes = least;
    if (!is_pending(job)) {
        // Once a job runs, Slurm tells only the least that it asked for.
        if (least > 1) spec.min_nodes = spec.max_nodes = job.num_nodes;
    } else if (!ESP_RANGE_IS_IMPLIED(job.bitflags) &&
               !(range_may_be_a_guess(job) && job.max_nodes > least &&
                 follows_from_tasks(job, spec, cluster))) {
        spec.max_nodes = given(job.max_nodes, NO_VAL);
    }
    if (spec.max_nodes > 0) spec.min_nodes = std::min(spec.min_nodes, spec.max_nodes);
    spec.cpus = is_pending(job) ? given(job.num_cpus, NO_VAL) : count_asked(job, "cpu");
    if ((job.bitflags & JOB_NTASKS_SET) != 0) spec.tasks = given(job.num_tasks, NO_VAL);
    if (const auto cpus = given(job.cpus_per_task, NO_VAL16);
        cpus > 1 || (job.bitflags & JOB_CPUS_SET) != 0)
        spec.cpus_per_task = cpus;
    spec.tasks_per_node = given(job.ntasks_per_node, NO_VAL16);
    spec.cpus_per_node = given(job.pn_min_cpus, NO_VAL16);
    spec.threads_per_core = given(job.threads_per_core, NO_VAL16);
    spec.tasks_per_core = given(job.ntasks_per_core, NO_VAL16);
    spec.tasks_per_socket = given(job.ntasks_per_socket, NO_VAL16);
    spec.tasks_per_gpu = given(job.ntasks_per_tres, NO_VAL16);
    spec.sockets_per_node = given(job.sockets_per_node, NO_VAL16);
    spec.cores_per_socket = given(job.cores_per_socket, NO_VAL16);
    spec.overcommit = spec.cpus < std::uint64_t{spec.tasks} * std::max(spec.cpus_per_task, 1U);
    spec.use_min_nodes = (job.bitflags & USE_MIN_NODES) != 0;
}

void read_memory(const Job& job, JobSpec& spec) {
    spec.memory_mb_per_gpu = for_each_gpu(job.mem_per_tres);
    spec.memory_is_default = (job.bitflags & JOB_MEM_SET) == 0 && spec.memory_mb_per_gpu == 0;
    if (spec.memory_is_default || spec.memory_mb_per_gpu > 0) return;
    const auto size = job.pn_min_memory & ~MEM_PER_CPU;
    (size == job.pn_min_memory ? spec.memory_mb : spec.memory_mb_per_cpu) = size;
    spec.all_memory = size == 0;
}

std::string other_demand_of(const Job& job) {
    if ((job.bitflags & GRES_ENFORCE_BIND) != 0) return "--gres-flags=enforce-binding";
    if (given(job.contiguous, NO_VAL16) > 0) return "--contiguous";
    if (given(job.pn_min_tmp_disk, NO_VAL) > 0) return "--tmp";
    if (job.shared != NO_VAL16 && job.shared > JOB_SHARED_OK) return "this kind of --exclusive";
    if (!text_of(job.burst_buffer).empty()) return "its burst buffer";
    if (job.deadline > 0) return "--deadline";
    return job.het_job_id != 0 ? "a heterogeneous job's components together" : "";
}

JobSpec spec_of(const Job& job, const Cluster& cluster) {
    const auto& inventory = cluster.inventory();
    const auto nodes_in = [&](const char* list) {
        return list != nullptr ? inventory.known_nodes_in(list) : std::vector<NodeId>{};
    };
    const auto partitions = text_of(job.partition);
    const auto names = split(partitions, ',');
    JobSpec spec{.user = job.user_id,
                 .qos = text_of(job.qos),
                 .account = text_of(job.account),
                 .exclusive = job.shared == JOB_SHARED_NONE,
                 .specialises_cores = job.core_spec != NO_VAL16,
                 .layout_is_dictated =
                     given(job.contiguous, NO_VAL16) > 0 || (job.bitflags & SPREAD_JOB) != 0,
                 .gres = {.per_job = gres_in(job.tres_per_job),
                          .per_node = gres_in(job.tres_per_node),
                          .per_socket = gres_in(job.tres_per_socket),
                          .per_task = gres_in(job.tres_per_task)},
                 .cpus_per_gpu = for_each_gpu(job.cpus_per_tres),
                 .constraint = text_of(job.features),
                 .required = nodes_in(job.req_nodes),
                 .excluded = nodes_in(job.exc_nodes),
                 .partitions = {names.begin(), names.end()},
                 .reservation = text_of(job.resv_name),
                 .licences = text_of(job.licenses),
                 .preferred = text_of(job.prefer),
                 .minutes = job.time_limit == INFINITE ? unlimited : given(job.time_limit, NO_VAL),
                 .max_leaves = given(job.req_switch, NO_VAL),
                 .oversubscribe = job.shared == JOB_SHARED_OK,
                 .other_demand = other_demand_of(job)};
    // Backfill shortens such a job as far as it must.
    if (const auto least = given(job.time_min, NO_VAL); least > 0) spec.minutes = least;
    read_size(job, cluster, spec);
    read_memory(job, spec);
    return with_implied_figures(spec).value_or(spec);
}

bool is_named(const Job& job, const JobName& name) {
    if (name.component) return job.het_job_id == name.id && job.het_job_offset == *name.component;
    if (!name.task) return ESP_JOB_ID(job) == name.id;
    const bool waits_in_array = job.array_bitmap != nullptr &&
                                *name.task < slurm_bit_size(job.array_bitmap) &&
                                slurm_bit_test(job.array_bitmap, *name.task) != 0;
    return job.array_job_id == name.id && (job.array_task_id == *name.task || waits_in_array);
}

}  // namespace

Result<JobName> parse_job_name(const std::string& text) {
    const auto mark = text.find_first_of("_+");
    const auto id = parse_digits<std::uint32_t>(text.substr(0, mark)).value_or(0);
    const auto part = parse_digits<std::uint32_t>(text.substr(mark + 1));
    if (id == 0 || !part) {
        return failure(fmt::format("'{}' is not a job's id; write one like 123, 123_4 or 123+1",
                                   printable(text)));
    }
    JobName name{text, id};
    if (mark != text.npos) (text[mark] == '_' ? name.task : name.component) = part;
    return name;
}

Result<std::shared_ptr<const Job>> load_job(const JobName& name) {
    if (const auto reached = reach_controller(); !reached) return tl::unexpected(reached.error());
    job_info_msg_t* answer = nullptr;
    if (slurm_load_job(&answer, ESP_JOB_ARGUMENT(name.id), SHOW_ALL | SHOW_DETAIL) !=
        SLURM_SUCCESS) {
        if (errno == ESLURM_INVALID_JOB_ID) return nullptr;
        return slurm_failure("read the job");
    }
    const std::shared_ptr<job_info_msg_t> owner(answer, slurm_free_job_info_msg);
    const Job* found = nullptr;
    for (const auto& job : std::span(answer->job_array, answer->record_count)) {
        if (is_named(job, name) && (found == nullptr || found->array_task_str != nullptr))
            found = &job;
    }
    return std::shared_ptr<const Job>(owner, found);
}

tl::unexpected<Error> no_such_job(const JobName& name) {
    return failure(
        fmt::format("there is no job {} that you may see; squeue and sacct list yours", name.text));
}

Result<std::shared_ptr<const Job>> load_running_job(const JobName& name) {
    auto found = load_job(name);
    if (!found || (*found && holds_nodes(**found))) return found;
    if (!*found) return no_such_job(name);
    return failure(fmt::format("job {0} has no nodes now; see 'espalier explain {0}'", name.text));
}

std::string id_of(const Job& job) {
    if (job.het_job_id != 0) return fmt::format("{}+{}", job.het_job_id, job.het_job_offset);
    if (job.array_job_id == 0 || job.array_task_str != nullptr)
        return std::to_string(ESP_JOB_ID(job));
    return fmt::format("{}_{}", job.array_job_id, job.array_task_id);
}

bool is_pending(const Job& job) {
    return (job.job_state & JOB_STATE_BASE) == JOB_PENDING;
}

bool holds_nodes(const Job& job) {
    const auto state = job.job_state & JOB_STATE_BASE;
    return state == JOB_RUNNING || state == JOB_SUSPENDED;
}

PlainJob plain_job_of(const Job& job, const Cluster& cluster) {
    return job_with_comment(spec_of(job, cluster), text_of(job.system_comment), cluster);
}

bool may_have_no_node_count(const Job& job) {
    return is_pending(job) && range_may_be_a_guess(job) &&
           job.max_nodes == std::max(count_asked(job, "node"), 1U) &&
           (job.max_nodes == 1 || job.req_nodes != nullptr);
}

std::uint32_t count_asked(const Job& job, std::string_view resource) {
    const auto list = text_of(job.tres_req_str);
    for (const auto item : split(list, ',')) {
        const auto equals = item.find('=');
        if (item.substr(0, equals) == resource)
            return parse_digits<std::uint32_t>(item.substr(equals + 1)).value_or(0);
    }
    return 0;
}

}  // namespace espalier::cli
