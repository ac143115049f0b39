// SPDX-License-Identifier: GPL-2.0-or-later
// The extern step starts a watcher for its job on each node. The job's other steps wait for that
// watcher whenever a task exits, so that none can end the job before a kill is dealt with.

#include "spank/hooks.hpp"

#include <cstdlib>

#include "base/text.hpp"
#include "enforce/slurm_calls.hpp"
#include "job/options.hpp"
#include "slurm/client/job_parts.hpp"
#include "slurm/stepd/memory.h"
#include "spank/memory/watcher_process.hpp"

namespace espalier::spank {
namespace {

void print(std::string_view line) {
    if (!line.empty()) slurm_spank_log("espalier: %s", std::string(line).c_str());
}

struct ExternStep {
    Descriptor presence;
    MemoryWatch rules;
    std::unique_ptr<WatcherProcess> watcher;
};

// Freed only by the exit hook: slurmstepd may also exit from a fork, or on an error.
ExternStep* extern_step = nullptr;

Result<void> start_watcher(spank_t spank, const esp_step& step) {
    // Even a job that is not watched keeps another from cleaning up after their user.
    auto presence = enforce::declare_presence(step.user);
    if (presence)
        extern_step = new ExternStep{.presence = std::move(*presence), .rules = {}, .watcher = {}};
    const char* text = esp_extern_step_variable(spank, record_variable);
    const auto record = text ? decode_record(text) : JobRecord{};
    if (!record) return tl::unexpected(record.error());
    const auto& rules = record->memory.watch;
    if (!rules) return {};
    if (!presence) return tl::unexpected(presence.error());
    extern_step->rules = *rules;
    if (rules->clean_shm) enforce::set_start_of_leftovers(extern_step->presence.get());
    const auto is_ending =
        enforce::may_end_for_memory(*rules, step.leader) ? step.is_ending : nullptr;
    return WatcherProcess::start(step.node, step.job, extern_step->presence, is_ending)
        .map([](auto watcher) { extern_step->watcher = std::move(watcher); });
}

// With SlurmdParameters=contain_spank, task_post_fork runs in a short-lived clone of slurmstepd.
// That is one reason to start the watcher at init; the other is that on cgroup v1 it is then born
// outside the job's memory cgroup.
Result<void> in_extern_step(Hook hook, spank_t spank, const esp_step& step) {
    static const pid_t stepd = getpid();
    if (hook == Hook::init) {
        return start_watcher(spank, step).map_error([](const Error& cause) {
            return Error{cause.message +
                         "; the job's memory is not watched, but the kernel's limit still holds"};
        });
    }
    if (hook == Hook::task_post_fork && extern_step && extern_step->watcher) {
        extern_step->watcher->assign({.rules = extern_step->rules,
                                      .job = step.job,
                                      .leader = step.leader,
                                      .nodes = step.nodes,
                                      .user = step.user,
                                      .group = step.group,
                                      .request_mb = step.job_memory_mb,
                                      .node_mb = step.node_memory_mb,
                                      .stepd = stepd,
                                      .placeholder = step.first_task});
    }
    if (hook == Hook::exit) delete std::exchange(extern_step, nullptr);
    return {};
}

Result<void> in_other_step(Hook hook, const esp_step& step) {
    static bool announced = false;
    static bool watcher_is_stuck = false;
    auto request = step.kind == ESP_STEP_BATCH ? enforce::WatcherRequest::script_exited
                                               : enforce::WatcherRequest::task_exited;
    if (hook == Hook::task_post_fork && !std::exchange(announced, true)) {
        request = enforce::WatcherRequest::step_started;
    } else if (hook != Hook::task_exit || watcher_is_stuck) {
        return {};
    }
    const auto answer = enforce::ask_watcher(enforce::socket_path(step.node, step.job), request);
    watcher_is_stuck = !answer;
    return answer.map([](const std::string& lines) {
        for (const auto line : split(lines, '\n')) print(line);
    });
}

// salloc and srun print the report of a job that they made. sbatch makes none that runs.
Result<void> in_command(Hook hook, spank_t spank) {
    static std::optional<std::uint32_t> enclosing_job;
    static std::optional<std::uint32_t> own_job;
    const auto job_in_environment = [] {
        const char* id = std::getenv("SLURM_JOB_ID");
        return parse_digits<std::uint32_t>(id ? id : "");
    };
    if (hook == Hook::init) enclosing_job = job_in_environment();
    if (std::uint32_t id = 0; hook == Hook::local_user_init && !own_job &&
                              spank_get_item(spank, S_JOB_ID, &id) == ESPANK_SUCCESS) {
        own_job = id;
    }
    static bool asked = false;
    if (hook == Hook::init_post_opt && std::getenv(option_variable("mem-report").c_str())) {
        asked = true;
    }
    if (hook != Hook::exit || !asked) return {};
    const auto job = own_job ? own_job : job_in_environment();
    if (!job || job == enclosing_job) return {};
    return read_job_parts(*job)
        .map([](const auto& parts) {
            const auto state = enforce::memory_status_of(parts);
            for (const auto& line : report_lines(state.peaks, state.nodes)) print(line);
        })
        .map_error([](const Error& cause) { return Error{"--mem-report: " + cause.message}; });
}

}  // namespace

Result<void> memory_hook(Hook hook, spank_t spank) {
    const auto context = spank_context();
    if (context == S_CTX_ALLOCATOR || context == S_CTX_LOCAL) return in_command(hook, spank);
    if (context != S_CTX_REMOTE) return {};
    esp_step step{};
    if (!esp_step_read(spank, &step)) {
        if (hook != Hook::init) return {};
        return failure("memory is not watched: rebuild Espalier for this node's slurmstepd");
    }
    return step.kind == ESP_STEP_EXTERN ? in_extern_step(hook, spank, step)
                                        : in_other_step(hook, step);
}

}  // namespace espalier::spank
