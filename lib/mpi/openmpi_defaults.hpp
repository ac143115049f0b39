// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <functional>
#include <span>
#include <string>

#include "mpi/environment.hpp"

// The settings of Open MPI's mpirun that depend on its command line. Open MPI takes a variable for
// an order, which conflicts with the user's options where it should give way to them.

namespace espalier {

struct MpirunCall {
    std::span<const std::string> arguments = {};
    bool has_srun = true;
    // For the user's host files and mca-params.conf; empty if the file cannot be read.
    std::function<std::string(const std::string& file)> text_of;
};

// Changes the environment of that one mpirun.
void set_mpirun_defaults(const MpirunCall& call, Environment& environment);

}  // namespace espalier
