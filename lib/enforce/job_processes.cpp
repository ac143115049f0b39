// SPDX-License-Identifier: GPL-2.0-or-later
#include "enforce/job_processes.hpp"

#include <algorithm>

namespace espalier::enforce {

std::vector<Process> JobProcesses::in(const Cgroup& group) const {
    auto pids = group.pids();
    // That puts most parents before their children.
    std::ranges::sort(pids);
    auto processes = read_processes(pids);
    std::erase_if(processes, [&](const Process& each) {
        return each.is_slurmstepd() || each.pid == placeholder_ || each.pid == getpid();
    });
    return processes;
}

void JobProcesses::pause(const Cgroup& group) {
    // A process may fork between the reading of the list and its signal.
    constexpr int most_rounds = 4;
    for (int round = 0; round < most_rounds; ++round) {
        if (!pause_.add(in(group))) return;
    }
}

void JobProcesses::kill_all(const Cgroup& group, Spare spare) {
    pause(group);
    for (const auto& process : read_programs(in(group))) {
        if (spare == Spare::nothing || process.program != "srun") kill(process.pid, SIGKILL);
    }
    release();
}

}  // namespace espalier::enforce
