// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include "enforce/assignment.hpp"
#include "enforce/job_cgroup.hpp"
#include "enforce/pause.hpp"

namespace espalier::enforce {

// What a watcher does to its job's processes. Slurm's own are never among them.
class JobProcesses {
public:
    // `ledger` is for Pause.
    JobProcesses(const Assignment& job, int ledger)
        : placeholder_(job.placeholder), pause_(ledger) {}

    std::vector<Process> in(const Cgroup& group) const;

    void pause(const Cgroup& group);
    void release() { pause_.release(); }

    // srun starts nothing on its own node. It carries its steps' last output, and without it they
    // take seconds longer to end.
    enum class Spare { nothing, srun };

    // All are paused first, or a shell might outlive its child for long enough to start the next.
    // Ends any pause.
    void kill_all(const Cgroup& group, Spare spare);

private:
    pid_t placeholder_;
    Pause pause_;
};

}  // namespace espalier::enforce
