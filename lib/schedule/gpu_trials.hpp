// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <map>

#include "schedule/gpu_demand.hpp"
#include "schedule/trials.hpp"

// A job may have the shares of the GPUs that it is shown on a node only if it takes them all. One
// that asks for a total is first shown all that it might take. If it leaves some, Slurm is asked
// again, on the same nodes and with no more GPUs than the total.

namespace espalier {

struct GpuLimits {
    std::map<NodeId, std::uint32_t> counts = {};  // if any: just these nodes, and so many on each
    bool only_what_it_can_feed = false;           // as in GpuChoiceTerms
};

struct GpuOutcome {
    struct Node {
        NodeId id{};
        std::optional<std::uint32_t> shown = {};  // unset where GPUs own nothing
        std::optional<std::uint32_t> given = {};  // known only if the job starts at once
    };

    Outcome outcome;
    std::vector<Node> nodes = {};
};

// If the result fits, it is that of the last attempt. A plan is not checked, since a job is tested
// afresh when it starts.
Outcome run_within_gpu_shares(const GpuDemand& demand, Question question,
                              const std::function<GpuOutcome(const GpuLimits&)>& attempt);

}  // namespace espalier
