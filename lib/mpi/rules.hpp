// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <map>
#include <string>
#include <vector>

namespace espalier {

enum class MpiKind { openmpi, mpich, intel };

// One installed MPI. Names are in lower case.
struct MpiStack {
    std::string name;
    MpiKind kind = MpiKind::openmpi;
    std::string prefix;
    std::string pmi;  // for srun --mpi; the kind's own unless the site names another
    std::map<std::string, std::string> env = {};
    std::vector<std::string> aliases = {};
    std::string constraint = {};

    bool operator==(const MpiStack&) const = default;
};

// What `mpi:` says.
struct MpiRules {
    std::vector<MpiStack> stacks;
    std::string default_stack;                    // empty: none
    std::vector<std::string> default_partitions;  // empty: all

    bool operator==(const MpiRules&) const = default;
};

// What slurm.conf and its neighbours provide for it.
struct MpiSite {};

}  // namespace espalier
