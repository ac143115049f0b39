// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include "schedule/gpu_trials.hpp"
#include "schedule/restriction.hpp"
#include "slurm/handles.h"

namespace espalier::controller {

// The GPUs that a job is shown on each node in one attempt.
class GpuPicks {
public:
    GpuPicks(const esp_job_test* test, const Terms& terms, const GpuDemand& demand,
             const Trial& trial, const GpuLimits& limits);

    struct Pick {
        bool is_open = true;  // the node, to this attempt
        GpuSet shown = 0;     // none where GPUs own nothing
        GpuSet hidden = 0;
    };
    const Pick& on(NodeId node) const noexcept {
        return picks_[index_of(node) < by_node_.size() ? by_node_[index_of(node)] : 0];
    }

    const std::vector<NodeId>& nodes() const { return nodes_; }  // on which it is shown any
    const std::vector<std::uint32_t>& only_nodes() const { return only_nodes_; }  // empty: all

    // With the nodes of the run that has just ended.
    GpuOutcome result_of(const esp_job_test* test, const Outcome& outcome) const;

private:
    std::vector<Pick> picks_;             // the first is for all other nodes
    std::vector<std::uint32_t> by_node_;  // a position in those
    std::vector<NodeId> nodes_;
    std::vector<std::uint32_t> only_nodes_;
};

}  // namespace espalier::controller
