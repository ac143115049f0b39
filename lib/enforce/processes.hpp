// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <sys/types.h>

#include <vector>

#include "enforce/kernel_text.hpp"

namespace espalier::enforce {

struct Process {
    pid_t pid = 0;
    std::string name = {};  // any text that the process chose
    Bytes resident = 0;
    uid_t user = 0;
    std::uint64_t caught_signals = 0;
    pid_t parent = 0;
    bool is_stopped = false;
    std::string program = {};  // the name of the file that it runs, from read_programs()

    bool is_slurmstepd() const { return user == 0 && name == "slurmstepd"; }
    bool handles(int signal) const { return ((caught_signals >> (signal - 1)) & 1U) != 0; }
};

// Those that are still there.
std::vector<Process> read_processes(const std::vector<pid_t>& pids,
                                    const std::filesystem::path& proc = "/proc");

// A script's `name` is its own, and its `program` its interpreter's.
std::vector<Process> read_programs(std::vector<Process> processes,
                                   const std::filesystem::path& proc = "/proc");

// The largest first, each at the largest size among `sightings`.
std::vector<Process> largest(std::vector<Process> sightings, std::size_t count);

// Whether the user has a process in any Slurm job on this host.
bool runs_in_a_job(uid_t user, const std::filesystem::path& proc = "/proc");

}  // namespace espalier::enforce
