// SPDX-License-Identifier: GPL-2.0-or-later
#include "spank/mpi/task_fill.hpp"

#include <cstdlib>
#include <memory>

#include "base/files.hpp"
#include "job/options.hpp"
#include "mpi/fill.hpp"
#include "policy/policy.hpp"
#include "slurm/srun/mpi.h"
#include "spank/submit_options.hpp"

namespace espalier::spank {
namespace {

// A heterogeneous job has a count for each component, and its environment has room for one.
std::optional<Fill> fill_of_job() {
    const char* text = std::getenv(fill_variable);
    return text && !std::getenv("SLURM_HET_SIZE") ? decode_fill(text) : std::nullopt;
}

// srun's options must be changed before the controller is asked, so only espalier.yaml can tell
// whether it will honour fill.
bool policy_is_active() {
    const std::unique_ptr<char, void (*)(void*)> path(esp_srun_config_path("espalier.yaml"),
                                                      std::free);
    if (!path) return true;
    const auto text = read_file(path.get(), max_policy_bytes + 1).value_or(std::nullopt);
    return parse_policy(text.value_or(""), path.get(), {}).value_or(Policy{}).mode == Mode::active;
}

bool fill_is_asked_for() {
    const auto typed = typed_option("whole-nodes");
    return typed && parse_whole_nodes(*typed).value_or(WholeNodes{}).fill;
}

}  // namespace

void apply_fill(Environment& environment) {
    const auto fill = decode_fill(value_in(environment, fill_variable).value_or(""));
    if (fill && !environment.contains("SLURM_HET_SIZE")) {
        apply_edits(fill_environment(*fill), environment);
    }
}

void hide_fill_from_options() {
    const auto fill = fill_of_job();
    if (!fill) return;
    for (const char* name : {"SLURM_NTASKS", "SLURM_NPROCS"}) {
        const char* value = std::getenv(name);
        if (value && value == std::to_string(fill->tasks)) unsetenv(name);
    }
}

void fill_step() {
    const auto srun = esp_srun_read();
    if (srun.allocates) {
        if (fill_is_asked_for() && policy_is_active()) esp_srun_fill_allocation();
        return;
    }
    const auto fill = fill_of_job();
    if (!fill) return;
    // For --preserve-env, with which salloc starts its shell on a node. Any other step sets its
    // own.
    for (const auto& edit : fill_environment(*fill)) {
        setenv(edit.name.c_str(), edit.value.c_str(), 0);
    }
    // With a -c of its own, srun divides the job's CPUs by itself.
    if (srun.counts_tasks || srun.counts_cpus || srun.picks_nodes || srun.heterogeneous ||
        (srun.nodes != 0 && srun.nodes != fill->nodes)) {
        return;
    }
    esp_srun_set_tasks(fill->tasks, fill->cpus_per_task);
}

}  // namespace espalier::spank
