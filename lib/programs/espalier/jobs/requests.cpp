// SPDX-License-Identifier: GPL-2.0-or-later
#include "programs/espalier/jobs/requests.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <slurm/slurm_errno.h>
#include <unistd.h>
#include <deque>

#include "base/text.hpp"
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

void set_if_given(auto& field, auto value) {
    if (value > 0) field = value;
}

// As sbatch fills them in.
void describe_size(const JobSpec& job, job_desc_msg_t& message) {
    set_if_given(message.min_nodes, job.min_nodes);
    set_if_given(message.max_nodes, job.max_nodes);
    set_if_given(message.num_tasks, job.tasks);
    set_if_given(message.ntasks_per_node, job.tasks_per_node);
    set_if_given(message.ntasks_per_socket, job.tasks_per_socket);
    set_if_given(message.ntasks_per_core, job.tasks_per_core);
    set_if_given(message.ntasks_per_tres, job.tasks_per_gpu);
    set_if_given(message.cpus_per_task, job.cpus_per_task);
    set_if_given(message.sockets_per_node, job.sockets_per_node);
    set_if_given(message.cores_per_socket, job.cores_per_socket);
    set_if_given(message.threads_per_core, job.threads_per_core);
    set_if_given(message.time_limit, job.minutes);
    set_if_given(message.req_switch, job.max_leaves);
    message.min_cpus = job.cpus;
    message.pn_min_cpus = std::min(job.cpus_per_node, 65'533U);
    if (!job.memory_is_default && job.memory_mb_per_gpu == 0) message.pn_min_memory = job.memory_mb;
    if (job.memory_mb_per_cpu > 0) message.pn_min_memory = job.memory_mb_per_cpu | MEM_PER_CPU;
    if (job.overcommit) message.overcommit = 1;
    if (job.oversubscribe) message.shared = JOB_SHARED_OK;
    if (job.exclusive) message.shared = JOB_SHARED_NONE;
    if (job.tasks > 0) message.bitflags |= JOB_NTASKS_SET;
    if (job.cpus_per_task > 0) message.bitflags |= JOB_CPUS_SET;
    if (job.use_min_nodes) message.bitflags |= USE_MIN_NODES;
}

Result<void> describe_extras(const TypedJob& job, job_desc_msg_t& message) {
    const auto& extras = job.extras;
    set_if_given(message.pn_min_tmp_disk, std::min<std::uint64_t>(extras.tmp_mb, NO_VAL - 1));
    set_if_given(message.time_min, extras.least_minutes);
    if (extras.core_spec) message.core_spec = *extras.core_spec;
    if (extras.thread_spec > 0) message.core_spec = extras.thread_spec | CORE_SPEC_THREAD;
    if (extras.switches_wait_s) message.wait4switch = *extras.switches_wait_s;
    if (extras.nice) message.nice = NICE_OFFSET + *extras.nice;
    if (job.spec.contiguous) message.contiguous = 1;
    if (extras.arbitrary) message.task_dist = SLURM_DIST_ARBITRARY;
    if (extras.uses_all_threads) message.ntasks_per_core = INFINITE16;
    if (extras.spread) message.bitflags |= SPREAD_JOB;
    if (extras.enforces_binding) message.bitflags |= GRES_ENFORCE_BIND;
    if (extras.disables_binding) message.bitflags |= GRES_DISABLE_BIND;
    if (extras.exclusive_to == "user") message.shared = JOB_SHARED_USER;
    if (extras.exclusive_to == "mcs") message.shared = JOB_SHARED_MCS;
    if (extras.exclusive_to == "topo" && !esp_ask_for_exclusive_topology(&message))
        return failure("this Slurm has no --exclusive=topo; leave it out");
    if (job.spec.segment > 0 && !esp_ask_for_segments(&message, job.spec.segment))
        return failure("this Slurm has no --segment; leave it out");
    return {};
}

bool is_for_nodes(int error) {
    return error == ESLURM_NODES_BUSY || error == ESLURM_NODE_NOT_AVAIL ||
           error == ESLURM_REQUESTED_NODE_CONFIG_UNAVAILABLE ||
           error == ESLURM_REQUESTED_PART_CONFIG_UNAVAILABLE;
}

}  // namespace

tl::expected<Answer, Refusal> ask_controller(const TypedJob& job) {
    const auto& spec = job.spec;
    Description description;
    auto& message = description.message;
    describe_size(spec, message);
    if (const auto known = describe_extras(job, message); !known)
        return tl::unexpected(Refusal{.cause = known.error().message});
    const auto for_each_gpu = [&](std::uint64_t amount) {
        return description.keep_gres(amount > 0 ? fmt::format("gpu:{}", amount) : "");
    };
    message.user_id = getuid();
    message.group_id = getgid();
    message.name = description.keep("espalier-place");
    message.work_dir = description.keep("/");
    message.tres_per_job = description.keep_gres(spec.gres.per_job);
    message.tres_per_node = description.keep_gres(spec.gres.per_node);
    message.tres_per_socket = description.keep_gres(spec.gres.per_socket);
    message.tres_per_task = description.keep_gres(spec.gres.per_task);
    message.cpus_per_tres = for_each_gpu(spec.cpus_per_gpu);
    message.mem_per_tres = for_each_gpu(spec.memory_mb_per_gpu);
    message.licenses = description.keep(spec.licences);
    message.features = description.keep(spec.constraint);
    message.prefer = description.keep(spec.preferred);
    message.req_nodes = description.keep(job.required);
    message.exc_nodes = description.keep(job.excluded);
    message.partition = description.keep(fmt::format("{}", fmt::join(spec.partitions, ",")));
    message.qos = description.keep(spec.qos);
    message.account = description.keep(spec.account);
    message.reservation = description.keep(spec.reservation);
    for (const auto& [name, value] : job.options)
        description.add_variable(option_variable(name), value);

    will_run_response_msg_t* answer = nullptr;
    int status = 0;
    const auto log = capture_log([&] { status = slurm_job_will_run2(&message, &answer); });
    const int error = errno;
    if (status == SLURM_SUCCESS && answer != nullptr) {
        const Answer told{.partition = text_of(answer->part_name),
                          .nodes = text_of(answer->node_list),
                          .start = answer->start_time};
        slurm_free_will_run_response_msg(answer);
        return told;
    }
    // libslurm only logs the words of a job_submit plugin.
    constexpr std::string_view signature = "espalier: ";
    const auto line = split(log, '\n').front();
    const auto words = line.find(signature, line.find("error: "));
    return tl::unexpected(
        Refusal{.cause = slurm_strerror(error),
                .espaliers_words =
                    words != line.npos ? std::string(line.substr(words + signature.size())) : "",
                .is_for_nodes = is_for_nodes(error)});
}

int send_options(const JobName& job, const TypedOptions& options) {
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
