// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <unistd.h>

#include <csignal>
#include <set>
#include <vector>

#include "enforce/processes.hpp"

namespace espalier::enforce {

// Keeps processes still for a moment, so that none can act on the death of another.
//
// Each pid goes into `ledger` before its process is stopped. That is a file which slurmstepd has
// open too, so that it can let them go on if the watcher dies.
class Pause {
public:
    explicit Pause(int ledger) : ledger_(ledger) {}

    // False if all were stopped already. Those that somebody else has stopped are left to them.
    bool add(const std::vector<Process>& processes);
    void release();

private:
    int ledger_;
    std::set<pid_t> stopped_;
};

// In reverse, so that a shell does not see its child stopped. Takes nothing from the heap.
inline void release_ledger(int ledger) {
    constexpr off_t size = sizeof(pid_t);
    for (auto at = lseek(ledger, 0, SEEK_END) - size; at >= 0; at -= size) {
        pid_t pid = 0;
        if (pread(ledger, &pid, size, at) == size && pid > 0) kill(pid, SIGCONT);
    }
}

}  // namespace espalier::enforce
