// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <filesystem>
#include <optional>

#include "mpi/environment.hpp"
#include "mpi/rules.hpp"

namespace espalier {

// An MPI that the user has put first in PATH, as `module load` does.
struct OwnMpi {
    std::optional<MpiKind> kind = {};  // unset: its files do not tell

    bool operator==(const OwnMpi&) const = default;
};

// Unset if the first mpirun in PATH is the stack's, or the one that the system has for everybody.
std::optional<OwnMpi> find_own_mpi(const Environment& environment, const MpiStack& stack,
                                   const std::filesystem::path& plugin_dir);

}  // namespace espalier
