// SPDX-License-Identifier: GPL-2.0-or-later
#include "spank/mpi/stack.hpp"

#include <dlfcn.h>
#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cstdlib>

#include "base/text.hpp"
#include "job/options.hpp"
#include "mpi/selector.hpp"
#include "mpi/stack_environment.hpp"
#include "slurm/srun/mpi.h"
#include "spank/mpi/job_environment.hpp"
#include "spank/option_carrier.hpp"
#include "spank/submit_options.hpp"

namespace espalier::spank {
namespace {

namespace fs = std::filesystem;

constexpr const char* pmi_variable = "SLURM_MPI_TYPE";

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
    const auto cpus =
        parse_digits<unsigned>(value_in(environment, "SLURM_CPUS_PER_TASK").value_or(""));
    apply_edits(job_environment(*stack, plugin_dir(), cpus.value_or(1)), environment);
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
    if (stack && is_launcher_daemon(esp_srun_read().command)) esp_srun_share_whole_job();

    const auto typed = typed_option(mpi_stack_option);
    const std::string kept = stack ? stack->name : "none";
    if (typed && lowercase(*typed) != kept) {
        slurm_info(
            "espalier: warning: a step keeps its job's MPI stack (%s); give --mpi-stack to "
            "sbatch or salloc",
            printable(kept).c_str());
    }
}

Result<void> launch_with_stack() {
    if (std::getenv(stack_variable) == nullptr) return {};
    std::optional<std::string> pmi;
    change_own_environment([&](Environment& environment) {
        if (was_edited(environment, stack_name_variable)) return;
        // Unless the user chose it, this is MpiDefault, which srun has loaded and put here.
        const bool chosen = esp_srun_read().names_pmi;
        if (!chosen) environment.erase(pmi_variable);
        apply_stack(environment);
        if (!chosen) pmi = value_in(environment, pmi_variable).value_or("none");
    });
    if (!pmi || esp_srun_load_pmi(pmi->c_str())) return {};
    return failure(fmt::format(
        "the MPI stack needs Slurm's {} plugin, which does not load here; see srun --mpi=list",
        printable(*pmi)));
}

}  // namespace espalier::spank
