// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <optional>
#include <span>
#include <string>

#include "mpi/own_mpi.hpp"
#include "mpi/program_files.hpp"

// Whether a step's program and the way it is started belong to the same MPI.

namespace espalier {

struct StepFacts {
    std::string command = {};
    std::optional<MpiFamily> linked = {};  // of the command
    std::optional<OwnMpi> own = {};
    std::optional<std::string> users_pmi = {};  // from --mpi, or the user's SLURM_MPI_TYPE
};

struct PmiChoice {
    std::string pmi;
    std::string warning = {};
};

// The user's, else the one for the program, else for the user's own MPI, else the stack's.
PmiChoice choose_pmi(const MpiStack& stack, const StepFacts& step);

// For a task. Intel MPI's own PMI client aborts under pmi2 where nodes have unlike numbers of
// tasks, so there it is told to load Slurm's. No other MPI reads that variable.
void choose_pmi_library(Environment& environment);

// Set for an mpirun whose user has had the warning below.
inline constexpr const char* warned_variable = "ESPALIER_MPIRUN_WARNED";

// For an mpirun of `launcher`'s family with these arguments; empty if its program fits, or does not
// tell.
std::string launcher_warning(MpiFamily launcher, std::span<const std::string> arguments,
                             const Environment& environment);

}  // namespace espalier
