// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include "enforce/processes.hpp"

namespace espalier::enforce {

// Whom a warning's signal is for, among a job's processes on one node, with their programs read.
//
// A launcher would pass it on, to other nodes too, or end the run; so neither it nor what started
// it gets the signal. Most signals kill a process that does not expect them. So it is for the first
// of these that has any:
//
// 1. the other processes that handle it, less shells and wrappers around one that does;
// 2. what started a launcher and handles it, such as a batch script with a trap;
// 3. all the other processes.
std::vector<Process> recipients(std::vector<Process> processes, uid_t user, int signal);

}  // namespace espalier::enforce
