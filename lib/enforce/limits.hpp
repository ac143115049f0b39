// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <map>

#include "enforce/job_cgroup.hpp"
#include "enforce/patience.hpp"
#include "job/memory_facts.hpp"

// Which limit a job has met.

namespace espalier::enforce {

// The most that a cgroup can use. With AllowedRAMSpace above 100, Slurm has the kernel throttle a
// v2 cgroup from its request on, so hard that it seldom comes to the limit at which it is killed.
std::optional<Bytes> ceiling_of(const Cgroup& group);

// Whether it is above that level of throttling by what the kernel cannot drop.
bool is_throttled(const Cgroup& group);

// The limits at which the kernel has lately found nothing to free. It says so before it kills.
class Exhaustions {
public:
    void note(const std::filesystem::path& group, Clock::time_point now);

    // Whose limit a kill in this step was for. If it was none of the job's, it was the node's.
    OomFact::Hit cause_of_kill(const Cgroup& job, const StepCgroup& step,
                               Clock::time_point now) const;

private:
    std::map<std::filesystem::path, Clock::time_point> latest_;
};

}  // namespace espalier::enforce
