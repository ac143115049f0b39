// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <sys/types.h>

#include <cstdint>

#include "job/memory_options.hpp"

namespace espalier::enforce {

// What a watcher is told of its job. Plain bytes, which slurmstepd sends it.
struct Assignment {
    MemoryWatch rules = {};
    std::optional<MemoryRun> run = {};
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
    bool has_other_nodes() const { return nodes > 1 || leader != 0; }
};

// What a step tells the watcher before its tasks start.
struct StepWishes {
    std::string id = {};               // as in StepCgroup
    std::optional<OnOom> on_oom = {};  // given to this srun, in place of the job's
    bool slurm_ends_it = false;        // by --oom-kill-step

    bool operator==(const StepWishes&) const = default;
};

// What Espalier ends after a kill in that step. A job does not go on without its script.
inline OnOom ended_by_kill(const StepWishes& step, const MemoryWatch& rules) {
    const auto rule = step.on_oom.value_or(rules.on_oom);
    return rule == OnOom::step && step.id == "batch" ? OnOom::job : rule;
}

// Whether a kill on some node, or in another component, can end such a job.
inline bool may_end_for_memory(const MemoryWatch& rules, std::uint32_t leader) {
    return leader != 0 || rules.on_oom != OnOom::task;
}

}  // namespace espalier::enforce
