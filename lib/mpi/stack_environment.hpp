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

// srun sets this where the user's own MPI is in use, for tasks that --export leaves without PATH.
inline constexpr const char* own_mpi_variable = "SLURM_ESPALIER_MPI_OWN";

inline constexpr const char* pmi_variable = "SLURM_MPI_TYPE";

struct JobStack {
    MpiStack stack;
    bool is_default = false;  // the site's or the user's, and not asked for by this job

    bool operator==(const JobStack&) const = default;
};

// Without aliases and constraint, which only the controller needs.
std::string encode_stack(const JobStack& given);
std::optional<JobStack> decode_stack(std::string_view text);

// The folder that has the stack's mpirun.
std::filesystem::path command_folder(const MpiStack& stack,
                                     const std::filesystem::path& plugin_dir);

// The folder of the mpirun that stands in front of Open MPI's; see openmpi_defaults.hpp.
std::filesystem::path openmpi_front_folder(const std::filesystem::path& plugin_dir);

// For compiling and for running on this host: PATH, library path and `env:`, in place of those of
// any stack before. It looks at which folders the stack's prefix has. Null is for no stack.
void set_shell_up(const MpiStack* stack, const std::filesystem::path& plugin_dir,
                  Environment& environment);

// Gives a job's command that, and the PMI type and the launcher. Where the user's own MPI wins, it
// gets only what keeps any MPI inside the job.
void enter_stack(const JobStack& given, const std::filesystem::path& plugin_dir,
                 Environment& environment);

}  // namespace espalier
