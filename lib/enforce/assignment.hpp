// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <sys/types.h>

#include <cstdint>

#include "job/memory_rules.hpp"

namespace espalier::enforce {

// What a watcher is told of its job. Plain bytes, which slurmstepd sends it.
struct Assignment {
    MemoryWatch rules = {};
    std::uint32_t job = 0;
    std::uint32_t leader = 0;  // of a heterogeneous job; else 0
    std::uint32_t nodes = 1;
    uid_t user = 0;
    gid_t group = 0;
    std::uint64_t request_mb = 0;
    std::uint64_t node_mb = 0;
    pid_t stepd = 0;        // of the extern step
    pid_t placeholder = 0;  // that step's task, which sleeps until the job ends; 0 if it has none

    std::uint32_t whole_job() const { return leader != 0 ? leader : job; }
};

// Whether a kill on some node, or in another component, can end such a job.
inline bool may_end_for_memory(const MemoryWatch& rules, std::uint32_t leader) {
    return leader != 0 || rules.on_oom != OnOom::task;
}

}  // namespace espalier::enforce
