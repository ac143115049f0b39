// SPDX-License-Identifier: GPL-2.0-or-later
// The extern step starts a watcher for its job on each node. The job's other steps wait for that
// watcher whenever a task exits, so that none can end the job before a kill is dealt with.

#include "spank/hooks.hpp"

#include <fmt/format.h>

#include <cstdlib>
#include <set>

#include "base/text.hpp"
#include "enforce/presence.hpp"
#include "enforce/slurm_calls.hpp"
#include "job/options.hpp"
#include "slurm/client/job_parts.hpp"
#include "slurm/stepd/memory.h"
#include "spank/memory/watcher_process.hpp"
#include "spank/submit_options.hpp"

namespace espalier::spank {
namespace {

void print(std::string_view line) {
    if (!line.empty()) slurm_spank_log("espalier: %s", std::string(line).c_str());
}

struct ExternStep {
    Descriptor presence;
    MemoryWatch rules = {};
    std::optional<MemoryRun> run = {};
    std::unique_ptr<WatcherProcess> watcher = {};
};

// Freed only by the exit hook: slurmstepd may also exit from a fork, or on an error.
ExternStep* extern_step = nullptr;

Result<void> start_watcher(spank_t spank, const esp_step& step) {
    const char* text = esp_step_variable(spank, record_variable);
    const auto record = text ? decode_record(text) : JobRecord{};
    const auto rules = record ? record->memory.watch : std::nullopt;
    // Even a job that is not watched keeps another from cleaning up after their user.
    auto presence = enforce::make_run_folder().and_then([&] {
        return enforce::declare_presence(enforce::run_folder, step.user, rules && rules->clean_shm);
    });
    if (presence) extern_step = new ExternStep{.presence = std::move(*presence)};
    if (!record) return tl::unexpected(record.error());
    if (!rules) return {};
    if (!presence) return tl::unexpected(presence.error());
    extern_step->rules = *rules;
    extern_step->run = record->memory.run;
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
                                      .run = extern_step->run,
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

enforce::StepWishes wishes_of(spank_t spank, const esp_step& step) {
    enforce::StepWishes wishes{.id = std::to_string(step.number),
                               .slurm_ends_it = step.oom_kill_step};
    if (step.kind == ESP_STEP_BATCH) wishes.id = "batch";
    if (step.kind == ESP_STEP_INTERACTIVE) wishes.id = "interactive";
    // srun sends only what was written on its own command line.
    if (const char* typed = esp_step_variable(spank, option_variable("on-oom").c_str())) {
        if (const auto rule = parse_on_oom(typed)) wishes.on_oom = *rule;
    }
    return wishes;
}

Result<void> in_other_step(Hook hook, spank_t spank, const esp_step& step) {
    using namespace std::chrono_literals;
    using Kind = enforce::WatcherRequest::Kind;
    static bool announced = false;
    static bool watcher_is_stuck = false;
    const auto ask = [&](const enforce::WatcherRequest& request, std::chrono::seconds patience) {
        return enforce::ask_watcher(enforce::socket_path(step.node, step.job), request, patience,
                                    print);
    };
    // No task runs before this returns, so none can meet a limit of which the watcher has not
    // heard.
    if (hook == Hook::task_post_fork && !std::exchange(announced, true)) {
        return ask({.kind = Kind::step_started, .step = wishes_of(spank, step)}, 5s);
    }
    if (hook != Hook::task_exit || watcher_is_stuck) return {};
    // Below UnkillableStepTimeout's default, after which Slurm would drain the node.
    auto answer =
        ask({.kind = step.kind == ESP_STEP_BATCH ? Kind::script_exited : Kind::task_exited}, 20s);
    watcher_is_stuck = !answer;
    return answer;
}

void warn_of_no_effect(const std::set<std::string>& options) {
    for (const auto& name : options) {
        print(
            fmt::format("warning: --{} is for a whole job, and does nothing for a step; give it "
                        "to sbatch or salloc",
                        name));
    }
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
    static std::set<std::string> for_whole_jobs;
    for (const char* name : {"mem-warn", "mem-report"}) {
        if (hook == Hook::init_post_opt && typed_option(name)) for_whole_jobs.insert(name);
    }
    if (std::uint32_t id = 0; hook == Hook::local_user_init && !own_job &&
                              spank_get_item(spank, S_JOB_ID, &id) == ESPANK_SUCCESS) {
        own_job = id;
        if (own_job == enclosing_job) warn_of_no_effect(for_whole_jobs);
    }
    static bool asked = false;
    if (hook == Hook::init_post_opt &&
        (typed_option("mem-report") || std::getenv(option_variable("mem-report").c_str()))) {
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
                                        : in_other_step(hook, spank, step);
}

}  // namespace espalier::spank
