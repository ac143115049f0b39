// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <sys/types.h>

#include <string>
#include <vector>

#include "base/error.hpp"

// Slurm sends a job's signals to the tasks of its steps. Where the task is an MPI's daemon, the
// daemon would die of a signal, drop it, or pass it on, each by its own rules. So this program is
// the task, and gives each signal to the ranks.

namespace espalier::rsh {

// From now on no signal but SIGKILL ends this process. Call it before any thread is started.
void relay_signals(pid_t command);

// Runs a launcher's daemon on this process's streams, and returns its status as a shell would.
Result<int> run_daemon(std::vector<std::string> words);

}  // namespace espalier::rsh
