// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <filesystem>

#include "mpi/environment.hpp"
#include "mpi/rules.hpp"

// What a stack does to an environment. `plugin_dir` is PREFIX/lib/espalier, of Espalier's prefix.

namespace espalier {

// The variable in which the controller gives a job's commands its stack, once the job has nodes.
inline constexpr const char* stack_variable = "SLURM_ESPALIER_MPI";

// Holds the stack's name once job_environment has been applied.
inline constexpr const char* stack_name_variable = "ESPALIER_MPI_STACK";

// Without aliases and constraint, which only the controller needs.
std::string encode_stack(const MpiStack& stack);
std::optional<MpiStack> decode_stack(std::string_view text);

// For compiling and for running on this host, in or outside a job: PATH, library path and `env:`.
// It looks at which folders the stack's prefix has.
EnvironmentEdits shell_environment(const MpiStack& stack, const std::filesystem::path& plugin_dir);

// That, and the PMI type and the launcher. `cpus_per_task` is the job's -c.
EnvironmentEdits job_environment(const MpiStack& stack, const std::filesystem::path& plugin_dir,
                                 unsigned cpus_per_task);

// The daemons that each mpirun starts with srun, and which then start the ranks.
bool is_launcher_daemon(std::string_view command);

}  // namespace espalier
