// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include "enforce/assignment.hpp"
#include "enforce/job_cgroup.hpp"
#include "enforce/processes.hpp"
#include "job/memory_facts.hpp"

// What the user reads.

namespace espalier::enforce {

using Lines = std::vector<std::string>;

// To the nearest, in Slurm's unit.
constexpr std::uint64_t megabytes(Bytes bytes) {
    return (bytes + (Bytes{1} << 19)) >> 20;
}

// How a job has met a limit.
struct Incident {
    OomFact fact;
    bool throttled = false;      // the kernel has slowed it down, and killed nothing
    bool slurm_ends_it = false;  // the step, by --oom-kill-step
};

// What holds the memory.
struct Holders {
    std::vector<Process> largest = {};
    Bytes shared = 0;
};

Lines explain_incident(const Incident& incident, const Holders& holders, const Assignment& job);
Lines explain_warning(const std::string& node, Bytes held, Bytes limit, const Holders& holders);

}  // namespace espalier::enforce
