// SPDX-License-Identifier: GPL-2.0-or-later
#include "programs/rsh/caller_variables.hpp"

#include <algorithm>
#include <array>
#include <span>

namespace espalier::rsh {
namespace {

constexpr std::string_view aside = "ESPALIER_CALLER_";

// Each of these lists has the starts of names.
constexpr std::array<std::string_view, 13> about_the_job{
    "SLURM_ARRAY_",         "SLURM_CLUSTER_NAME", "SLURM_CONF",   "SLURM_ESPALIER_",
    "SLURM_HET_SIZE",       "SLURM_JOB",          "SLURM_JWT",    "SLURM_RESTART_COUNT",
    "SLURM_RLIMIT_",        "SLURM_SACK_",        "SLURM_SPANK_", "SLURM_SUBMIT_",
    "SLURM_WORKING_CLUSTER"};

// What srun makes of the options with which the step is started.
constexpr std::array<std::string_view, 12> shape_of_the_step{
    "SLURM_CPU_BIND", "SLURM_DISTRIBUTION", "SLURM_JOB_NAME", "SLURM_JOB_NUM_NODES",
    "SLURM_MEM_PER_", "SLURM_MPI_TYPE",     "SLURM_NNODES",   "SLURM_NODELIST",
    "SLURM_NPROCS",   "SLURM_NTASKS",       "SLURM_OVERLAP",  "SLURM_TASKS_PER_NODE"};

// True only on the caller's node, or in its step.
constexpr std::array<std::string_view, 6> local_to_the_caller{
    "SLURM_CPU_BIND", "SLURM_GPUS_ON_NODE", "SLURM_MEM_BIND",
    "SLURM_PMI",      "SLURM_PTY_",         "SLURM_STEP_"};

bool is_among(std::string_view name, std::span<const std::string_view> starts) {
    return std::ranges::any_of(starts, [&](auto start) { return name.starts_with(start); });
}

}  // namespace

void put_callers_variables_aside(Environment& environment) {
    for (const auto& [name, value] : Environment(environment)) {
        if (!name.starts_with("SLURM_") && !name.starts_with("SRUN_")) continue;
        const bool stays = is_among(name, about_the_job);
        if (!stays) environment.erase(name);
        if ((!stays || is_among(name, shape_of_the_step)) && !is_among(name, local_to_the_caller)) {
            environment[std::string(aside) + name] = value;
        }
    }
}

void bring_callers_variables_back(Environment& environment) {
    std::erase_if(environment,
                  [](const auto& entry) { return is_among(entry.first, shape_of_the_step); });
    // Whatever else the step has set is about this node, and stays.
    environment.merge(take_prefixed(environment, aside));
}

}  // namespace espalier::rsh
