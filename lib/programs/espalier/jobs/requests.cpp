// SPDX-License-Identifier: GPL-2.0-or-later
#include "programs/espalier/jobs/requests.hpp"

#include <fmt/core.h>
#include <slurm/slurm_errno.h>
#include <unistd.h>
#include <deque>

#include "base/text.hpp"
#include "programs/espalier/hostlist.hpp"
#include "slurm/client/api.h"

namespace espalier::cli {
namespace {

// A job_desc_msg_t, and the texts that it points to.
class Description {
public:
    Description() { slurm_init_job_desc_msg(&message); }

    char* keep(std::string text) {
        return text.empty() ? nullptr : texts_.emplace_back(std::move(text)).data();
    }

    char* keep_gres(std::string_view list) {
        std::string text;
        for (const auto item : split(list, ',')) {
            if (!item.empty())
                text += fmt::format("{}" ESP_GRES_PREFIX "{}", text.empty() ? "" : ",", item);
        }
        return keep(text);
    }

    void add_variable(const std::string& name, const std::string& value) {
        variables_.push_back(keep(name + "=" + value));
        message.spank_job_env = variables_.data();
        message.spank_job_env_size = variables_.size();
    }

    job_desc_msg_t message{};

private:
    std::deque<std::string> texts_;
    std::vector<char*> variables_;
};

// As sbatch fills them in.
void describe_size(const JobShape& job, job_desc_msg_t& message) {
    const auto set = [](auto& field, auto value) {
        if (value > 0) field = value;
    };
    const std::uint32_t named = expand_hostlist(job.required).value_or(Names{}).size();
    set(message.min_nodes, job.min_nodes > 0 ? job.min_nodes : std::max(named, 1U));
    set(message.max_nodes, job.max_nodes);
    set(message.num_tasks, job.tasks);
    set(message.ntasks_per_node, job.tasks_per_node);
    set(message.cpus_per_task, job.cpus_per_task);
    set(message.threads_per_core, job.threads_per_core);
    set(message.time_limit, job.minutes);
    message.min_cpus = std::max(job.cpus(), message.min_nodes);
    message.pn_min_cpus = std::min(needs_of(job).cpus, 65'533U);
    if (job.memory_mb) message.pn_min_memory = *job.memory_mb;
    if (job.memory_mb_per_cpu > 0) message.pn_min_memory = job.memory_mb_per_cpu | MEM_PER_CPU;
    if (job.exclusive) message.shared = JOB_SHARED_NONE;
    if (job.tasks > 0) message.bitflags |= JOB_NTASKS_SET;
    if (job.cpus_per_task > 0) message.bitflags |= JOB_CPUS_SET;
    if (job.use_min_nodes) message.bitflags |= USE_MIN_NODES;
}

}  // namespace

Result<Answer> ask_controller(const JobShape& job) {
    Description description;
    auto& message = description.message;
    describe_size(job, message);
    message.user_id = getuid();
    message.group_id = getgid();
    message.name = description.keep("espalier-place");
    message.work_dir = description.keep("/");
    message.tres_per_job = description.keep_gres(job.gres_per_job);
    message.tres_per_node = description.keep_gres(job.gres_per_node);
    message.tres_per_task = description.keep_gres(job.gres_per_task);
    message.features = description.keep(job.constraint);
    message.req_nodes = description.keep(job.required);
    message.exc_nodes = description.keep(job.excluded);
    message.partition = description.keep(job.partitions);
    message.qos = description.keep(job.qos);
    message.account = description.keep(job.account);
    message.reservation = description.keep(job.reservation);
    for (const auto& [name, value] : job.options)
        description.add_variable(option_variable(name), value);

    will_run_response_msg_t* answer = nullptr;
    int status = 0;
    const auto log = capture_log([&] { status = slurm_job_will_run2(&message, &answer); });
    if (status == SLURM_SUCCESS && answer != nullptr) {
        const Answer told{text_of(answer->node_list), answer->start_time};
        slurm_free_will_run_response_msg(answer);
        return told;
    }
    // libslurm only logs the words of a job_submit plugin.
    constexpr std::string_view signature = "espalier: ";
    const auto line = split(log, '\n').front();
    const auto words = line.find(signature, line.find("error: "));
    if (words != line.npos) return failure(std::string(line.substr(words + signature.size())));
    return failure(fmt::format("Slurm would not run such a job ({}); ask for less, or see sinfo",
                               slurm_strerror(errno)));
}

int send_options(const JobName& job, const std::map<std::string, std::string>& options) {
    Description description;
    description.message.job_id_str = description.keep(job.text);
    for (const auto& [name, value] : options)
        description.add_variable(update_variable(name), value);
    job_array_resp_msg_t* tasks = nullptr;
    int error = 0;
    capture_log([&] {
        if (slurm_update_job2(&description.message, &tasks) != SLURM_SUCCESS) error = errno;
    });
    if (tasks == nullptr) return error;
    // The tasks of an array that have started keep their options.
    error = ESLURM_JOB_NOT_PENDING;
    for (const int code : std::span(tasks->error_code, tasks->job_array_count)) {
        if (code == ESLURM_JOB_NOT_PENDING || code == ESLURM_JOB_FINISHED) continue;
        if (code != 0 || error == ESLURM_JOB_NOT_PENDING) error = code;
    }
    slurm_free_job_array_resp(tasks);
    return error;
}

}  // namespace espalier::cli
