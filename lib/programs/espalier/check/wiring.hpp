// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include "programs/espalier/slurm_conf.hpp"

namespace espalier::cli {

// A line that a file lacks.
struct NeededLine {
    std::string file;
    std::string line;
    bool replaces = false;  // one with the same key
};

// How Espalier is wired into Slurm: what is wrong, and the lines that put it right.
struct Wiring {
    Findings findings;
    std::vector<NeededLine> needed;
};

// `slurm_version` is that of an upgrade to come; unset, the installed Slurm's.
Wiring check_wiring(const SlurmConf& conf, std::optional<std::uint32_t> slurm_version);

// And this Slurm reads it.
bool has_topology_yaml(const SlurmConf& conf);

}  // namespace espalier::cli
