// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include "cli/command.hpp"

namespace espalier::cli {

// The commands about jobs and the running cluster.
std::vector<Command> job_commands();

}  // namespace espalier::cli
