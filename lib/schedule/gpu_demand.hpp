// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include "reserve/gpu_choice.hpp"
#include "schedule/job_spec.hpp"

namespace espalier {

// However a job asks for GPUs, what it may get of them on each node.
struct GpuDemand {
    std::vector<GpuWish> wishes = {};  // one for each type
    std::uint32_t total = 0;           // 0 if it follows from the nodes that the job gets
    // Slurm wants an exclusive job's CPUs and memory for every GPU that it sees.
    bool needs_cpus_for_all_shown = false;

    // The job gets the same on each of its nodes, whichever they are.
    bool is_fixed() const;
    std::uint32_t most_on_a_node() const;
};

GpuDemand gpu_demand_of(const JobSpec& job);

}  // namespace espalier
