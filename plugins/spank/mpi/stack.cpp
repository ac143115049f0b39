// SPDX-License-Identifier: GPL-2.0-or-later
#include "spank/mpi/stack.hpp"

#include <dlfcn.h>
#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cstdlib>
#include <utility>

#include "base/text.hpp"
#include "job/options.hpp"
#include "mpi/selector.hpp"
#include "mpi/stack_environment.hpp"
#include "mpi/step_pmi.hpp"
#include "slurm/srun/mpi.h"
#include "spank/mpi/job_environment.hpp"
#include "spank/mpi/launcher_step.hpp"
#include "spank/option_carrier.hpp"
#include "spank/submit_options.hpp"

namespace espalier::spank {
namespace {

namespace fs = std::filesystem;

fs::path plugin_dir() {
    Dl_info plugin{};
    if (dladdr(reinterpret_cast<void*>(&plugin_dir), &plugin) == 0) return {};
    return fs::path(plugin.dli_fname).parent_path();
}

std::optional<std::string> name_in_selector() {
    const char* home = std::getenv("HOME");
    struct stat folder {};
    if (home == nullptr || stat(home, &folder) != 0 || access(home, X_OK) != 0) return std::nullopt;
    // Under sudo, HOME may be another user's.
    if (geteuid() == 0 && folder.st_uid != 0) return std::nullopt;
    const auto name = read_selector(fs::path(home) / selector_file);
    if (!name) slurm_info("espalier: warning: ignoring %s", name.error().message.c_str());
    return name.value_or(std::nullopt);
}

// srun puts the type that it has loaded in the variable, whoever chose it.
std::optional<std::string> users_pmi(const Environment& environment) {
    const auto srun = esp_srun_read();
    if (!srun.types_pmi && (!srun.names_pmi || has_edited_value(environment, pmi_variable))) {
        return std::nullopt;
    }
    return value_in(environment, pmi_variable);
}

StepFacts facts_of_step(const MpiStack& stack, const Environment& environment) {
    // A launcher's daemon is behind espalier-rsh by now.
    const std::string command = launcher_daemon().value_or(esp_srun_read().command);
    const auto file = find_program(command, environment);
    return {.command = command,
            .linked = file ? linked_family(*file) : std::nullopt,
            .own = find_own_mpi(environment, stack, plugin_dir()),
            .users_pmi = users_pmi(environment)};
}

Result<void> switch_pmi(const std::string& from, const std::string& to, const MpiStack& stack) {
    if (to == from || esp_srun_load_pmi(to.c_str())) return {};
    // A step that might have run under the stack's is not refused.
    if (to != stack.pmi && esp_srun_load_pmi(from.c_str())) {
        slurm_info("espalier: warning: Slurm's %s plugin does not load here, so the step has %s",
                   printable(to).c_str(), printable(from).c_str());
        setenv(pmi_variable, from.c_str(), 1);
        return {};
    }
    return failure(fmt::format(
        "the MPI stack needs Slurm's {} plugin, which does not load here; see srun --mpi=list",
        printable(to)));
}

}  // namespace

Result<void> pass_selector_on(spank_t spank) {
    OptionCarrier entry(selector_variable);
    if (!typed_option(mpi_stack_option)) {
        static const auto name = name_in_selector();
        if (name) entry.offer(name->c_str());
    }
    return entry.finish_component(spank);
}

void apply_stack(Environment& environment) {
    const auto text = value_in(environment, stack_variable);
    if (!text || was_edited(environment, stack_name_variable)) return;
    const auto stack = decode_stack(*text);
    if (!stack) {
        slurm_error("espalier: the site no longer has the MPI stack '%s'; the job runs without it",
                    printable(*text).c_str());
        apply_edits({{EnvironmentEdit::Kind::replace, stack_name_variable, "none"}}, environment);
        return;
    }
    enter_stack(*stack, plugin_dir(), environment);
}

void apply_stack_to_new_job(Environment& environment) {
    // salloc gives the variables of a heterogeneous job under these names only.
    if (const auto first = value_in(environment, fmt::format("{}_HET_GROUP_0", stack_variable))) {
        environment.emplace(stack_variable, *first);
    }
    if (!environment.contains(stack_variable)) return;
    // In a job that was submitted from a step, it is what that step's srun left.
    if (environment.contains("SLURM_STEP_NUM_TASKS")) environment.erase(pmi_variable);
    apply_stack(environment);
}

void prepare_step_for_stack() {
    const char* text = std::getenv(stack_variable);
    const auto stack = text ? decode_stack(text) : std::nullopt;
    if (stack) prepare_launcher_step(plugin_dir());

    const auto typed = typed_option(mpi_stack_option);
    const std::string kept = stack ? stack->stack.name : "none";
    if (typed && lowercase(*typed) != kept) {
        slurm_info(
            "espalier: warning: a step keeps its job's MPI stack (%s); give --mpi-stack to "
            "sbatch or salloc",
            printable(kept).c_str());
    }
}

Result<void> launch_with_stack() {
    // The components of a heterogeneous step have one environment and one PMI.
    static bool done = false;
    const char* text = std::getenv(stack_variable);
    if (text == nullptr || std::exchange(done, true)) return {};
    const auto given = decode_stack(text);
    if (!given) {
        change_own_environment(apply_stack);
        return {};
    }
    std::string loaded;
    PmiChoice choice;
    change_own_environment([&](Environment& environment) {
        loaded = value_in(environment, pmi_variable).value_or("none");
        environment.erase(own_mpi_variable);
        apply_stack(environment);
        const auto step = facts_of_step(given->stack, environment);
        if (step.own) environment.emplace(own_mpi_variable, "1");
        choice = choose_pmi(given->stack, step);
        if (step.users_pmi) return;
        apply_edits({{EnvironmentEdit::Kind::replace, pmi_variable, choice.pmi}}, environment);
    });
    if (!choice.warning.empty()) slurm_info("espalier: %s", choice.warning.c_str());
    return switch_pmi(loaded, choice.pmi, given->stack);
}

}  // namespace espalier::spank
