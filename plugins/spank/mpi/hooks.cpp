// SPDX-License-Identifier: GPL-2.0-or-later
#include "spank/hooks.hpp"

#include <pthread.h>
#include <pwd.h>
#include <slurm/slurm.h>
#include <unistd.h>

#include <cstdlib>

#include "job/options_text.hpp"
#include "mpi/fill.hpp"
#include "mpi/order_environment.hpp"
#include "mpi/selector.hpp"
#include "mpi/stack_environment.hpp"
#include "mpi/step_pmi.hpp"
#include "slurm/srun/mpi.h"
#include "spank/boundary.hpp"
#include "spank/mpi/job_environment.hpp"
#include "spank/mpi/launcher_step.hpp"
#include "spank/mpi/rank_order.hpp"
#include "spank/mpi/stack.hpp"
#include "spank/mpi/task_fill.hpp"
#include "spank/option_carrier.hpp"

// The controller decides on a job's stack, tasks and order, and Slurm hands that to the job in
// variables. Here they are turned into the environment that the job's commands need.

namespace espalier::spank {
namespace {

void forget_enclosing_environment() {
    forget_inherited(selector_variable);
    change_own_environment([](Environment& environment) {
        forget_order(environment);
        // What `espalier mpi env` did outside a job is the user's choice.
        if (environment.contains("SLURM_JOB_ID") || environment.contains(stack_name_variable)) {
            undo_edits(environment);
        }
        std::erase_if(environment, [](const auto& entry) {
            return entry.first.starts_with(stack_variable) ||
                   entry.first.starts_with(fill_variable);
        });
    });
}

void set_up_new_job(Environment& environment) {
    apply_stack_to_new_job(environment);
    apply_fill(environment);
    apply_order_to_new_job(environment);
    environment.erase(options_text_variable);  // or jobs that this one submits would inherit it
}

// salloc calls no plugin once it has its nodes, but it forks to run its command.
void after_fork() {
    guarded([]() -> Result<void> {
        change_own_environment(set_up_new_job);
        return {};
    });
}

Result<void> in_allocator(Hook hook, spank_t spank) {
    if (hook == Hook::init_post_opt) return pass_selector_on(spank);
    if (hook != Hook::init) return {};
    forget_enclosing_environment();
    set_steps_distribution_aside();
    if (pthread_atfork(nullptr, nullptr, after_fork) == 0) return {};
    return failure("out of memory; try again");
}

Result<void> in_srun(Hook hook, spank_t spank) {
    const char* enclosing = std::getenv("SLURM_JOB_ID");
    if (hook == Hook::init && !enclosing) {
        forget_enclosing_environment();
    } else if (hook == Hook::init) {
        hide_fill_from_options();
        hide_order_from_options();
    } else if (hook == Hook::init_post_opt) {
        const auto srun = esp_srun_read();
        if (enclosing && enclosing != std::to_string(srun.job_id)) forget_enclosing_environment();
        fill_step();
        prepare_step_for_order();
        if (srun.allocates) return pass_selector_on(spank);
        prepare_step_for_stack();
    } else if (hook == Hook::local_user_init) {
        return launch_with_stack().map([&] { launch_in_order(spank); });
    }
    return {};
}

void set_up_step(Environment& environment) {
    apply_stack(environment);
    if (!environment.contains(stack_variable)) return;
    choose_pmi_library(environment);
    // Open MPI 5 does not start without HOME, which --export=NONE keeps from a step's tasks.
    if (environment.contains("HOME")) return;
    if (const auto* user = getpwuid(geteuid())) environment.emplace("HOME", user->pw_dir);
}

// As the job's user.
Result<void> before_task(spank_t spank) {
    if (auto told = tell_reach_of_signals(spank); !told) return told;
    std::uint32_t step = 0;
    spank_get_item(spank, S_JOB_STEPID, &step);
    if (step == SLURM_BATCH_SCRIPT) return change_task_environment(spank, set_up_new_job);
    return change_task_environment(spank, [&](Environment& environment) {
        // A step has its stack from srun, unless --export has dropped it.
        set_up_step(environment);
        apply_order_to_task(environment, step == SLURM_INTERACTIVE_STEP);
    });
}

}  // namespace

Result<void> mpi_hook(Hook hook, spank_t spank) {
    if (spank_context() == S_CTX_ALLOCATOR) return in_allocator(hook, spank);
    if (spank_context() == S_CTX_LOCAL) return in_srun(hook, spank);
    return hook == Hook::task_init ? before_task(spank) : Result<void>{};
}

}  // namespace espalier::spank
