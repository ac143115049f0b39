// SPDX-License-Identifier: GPL-2.0-or-later
#include "programs/espalier/jobs/job.hpp"

#include <fmt/core.h>
#include <slurm/slurm_errno.h>
#include <algorithm>

#include "base/text.hpp"
#include "slurm/client/api.h"

namespace espalier::cli {
namespace {

constexpr std::string_view signature = "espalier: ";
constexpr std::string_view options_mark = "; --";

std::string_view own_line(std::string_view comment) {
    if (!comment.starts_with(signature)) return {};
    return comment.substr(0, comment.find('\n')).substr(signature.size());
}

std::uint32_t given(std::uint32_t value, std::uint32_t missing) {
    return value >= missing ? 0 : value;
}

// From a list like "cpu=16,mem=2G,node=1".
std::uint32_t count_in(const std::string& list, std::string_view key) {
    for (const auto item : split(list, ',')) {
        if (item.starts_with(key))
            return parse_digits<std::uint32_t>(item.substr(key.size())).value_or(0);
    }
    return 0;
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

JobShape shape_of(const Job& job) {
    JobShape shape;
    const auto asked = text_of(job.tres_req_str);
    // Once a job runs, Slurm tells only the least that it asked for.
    auto least = std::max(count_in(asked, "node="), 1U);
    if (!is_pending(job) && least > 1) shape.max_nodes = least = job.num_nodes;
    if (is_pending(job) && !ESP_RANGE_IS_IMPLIED(job.bitflags))
        shape.max_nodes = given(job.max_nodes, NO_VAL);
    shape.min_nodes = shape.max_nodes > 0 ? std::min(least, shape.max_nodes) : 0;
    shape.cpus_per_task = std::max(given(job.cpus_per_task, NO_VAL16), 1U);
    shape.tasks_per_node = given(job.ntasks_per_node, NO_VAL16);
    const auto tasks = count_in(asked, "cpu=") / shape.cpus_per_task;
    const bool follows_nodes =
        shape.max_nodes > 0 && tasks <= shape.min_nodes * std::max(shape.tasks_per_node, 1U);
    if (!follows_nodes) shape.tasks = std::max(tasks, 1U);
    shape.threads_per_core = given(job.threads_per_core, NO_VAL16);
    shape.minutes = given(job.time_limit, NO_VAL);
    if ((job.pn_min_memory & MEM_PER_CPU) != 0) {
        shape.memory_mb_per_cpu = job.pn_min_memory & ~MEM_PER_CPU;
    } else if (job.mem_per_tres == nullptr) {
        shape.memory_mb = job.pn_min_memory;
    }
    shape.use_min_nodes = (job.bitflags & USE_MIN_NODES) != 0;
    shape.gres_per_job = gres_in(job.tres_per_job);
    shape.gres_per_node = gres_in(job.tres_per_node);
    shape.gres_per_task = gres_in(job.tres_per_task);
    shape.constraint = text_of(job.features);
    shape.required = text_of(job.req_nodes);
    shape.excluded = text_of(job.exc_nodes);
    shape.partitions = text_of(job.partition);
    shape.qos = text_of(job.qos);
    shape.account = text_of(job.account);
    shape.reservation = text_of(job.resv_name);
    shape.user = job.user_id;
    const auto comment = text_of(job.system_comment);
    const auto line = own_line(comment);
    for (const auto word :
         split(line.substr(std::min(line.find(options_mark), line.size())), ' ')) {
        if (!word.starts_with("--")) continue;
        const auto equals = word.find('=');
        shape.options.emplace(word.substr(0, equals).substr(2),
                              equals == word.npos ? no_value : word.substr(equals + 1));
    }
    const bool by_option = shape.options.contains("whole-nodes");
    shape.exclusive =
        shape.options.erase("exclusive") > 0 || (job.shared == JOB_SHARED_NONE && !by_option);
    if (by_option && (job.bitflags & JOB_MEM_SET) == 0) shape.memory_mb_per_cpu = 0;
    return shape;
}

std::string state_in(std::string_view comment) {
    const auto line = own_line(comment);
    return std::string(line.substr(0, line.find(options_mark)));
}

}  // namespace espalier::cli
