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

// Works out whose limit a kill in this step was for, and what ends under `rule`.
OomFact diagnose(const std::string& node, const Cgroup& job, const StepCgroup& step, OnOom rule);

// What holds the memory.
struct Holders {
    std::vector<Process> largest = {};
    Bytes shared = 0;
};

Lines explain_kill(const OomFact& fact, const Holders& holders, const Assignment& job);
Lines explain_warning(const std::string& node, Bytes held, Bytes limit, const Holders& holders);

}  // namespace espalier::enforce
