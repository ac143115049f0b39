// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <sys/types.h>

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "mpi/program_files.hpp"

// The programs that stand between a job's script and its ranks.

namespace espalier {

// With this as its first argument, espalier-rsh runs the rest as a launcher's daemon, and passes
// the step's signals on to the ranks.
inline constexpr const char* daemon_option = "--daemon-in-step";

// Set for espalier-rsh where Slurm signals every process of a step, and not just its tasks.
inline constexpr const char* signals_reach_all_variable = "ESPALIER_SIGNALS_REACH_ALL";

// Set for the daemons that each mpirun starts with srun, and which then start the ranks.
std::optional<MpiFamily> family_of_daemon(std::string_view command);

struct TaskProcess {
    pid_t id = 0;
    pid_t parent = 0;
    std::string name;  // the kernel's, of at most 15 characters
};

// Those for whom a signal to the step's task is meant: the programs that its launchers have
// started, or else its child `command`. Never a launcher, a shell that waits for one, or a daemon
// that the command has left.
std::vector<pid_t> programs_under(pid_t task, pid_t command,
                                  std::span<const TaskProcess> processes);

}  // namespace espalier
