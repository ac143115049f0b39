// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <memory>
#include <thread>

#include "enforce/assignment.hpp"
#include "enforce/channel.hpp"

namespace espalier::spank {

// espalier-watch, as the extern step's slurmstepd sees its child.
class WatcherProcess {
public:
    // Whether the job is ending. If given, it is asked twice a second, and the watcher is told once
    // it says yes.
    using IsEnding = bool (*)();

    static Result<std::unique_ptr<WatcherProcess>> start(std::string_view node, std::uint32_t job,
                                                         const Descriptor& presence,
                                                         IsEnding is_ending);

    // Once the job has its cgroup.
    void assign(const enforce::Assignment& assignment) const;

    // Waits for it to exit, which it does when the job's other processes have.
    ~WatcherProcess();

private:
    WatcherProcess(Descriptor control, Descriptor ledger, pid_t pid, std::string socket,
                   IsEnding is_ending);

    Descriptor control_;
    Descriptor ledger_;
    std::string socket_;
    std::thread relay_;
};

}  // namespace espalier::spank
