// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <optional>
#include <string>

#include "base/error.hpp"

namespace espalier::rsh {

struct JobNode {
    std::string name;                   // Slurm's
    std::optional<unsigned> component;  // of a heterogeneous job
};

// The calling job's node that `host` means: by Slurm's name for it, or by any name or address of
// the same machine.
Result<JobNode> find_job_node(const std::string& host);

}  // namespace espalier::rsh
