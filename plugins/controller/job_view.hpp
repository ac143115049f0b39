// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include "reserve/ledger.hpp"
#include "schedule/restriction.hpp"
#include "slurm/controller/view/view.h"

namespace espalier::controller {

// A job's restriction and claim, as the view that lib/slurm puts before Slurm's test.
class JobView {
public:
    // `closed` are running jobs whose nodes it may not join on their side of the pools. The view
    // points into that list.
    JobView(const Terms& terms, Restriction restriction, Claim claim,
            std::span<const std::uint32_t> closed);
    // For an advance reservation of cores, to which memory is nothing.
    JobView(Membership pool, const Cluster& cluster);
    JobView(const JobView&) = delete;  // Slurm's side holds its address
    JobView& operator=(const JobView&) = delete;

    // Null if the job sees the cluster as it is.
    const esp_view* get() const { return changes_anything_ ? &view_ : nullptr; }

private:
    struct Entry {
        Access access;
        esp_core_rule rule;
    };

    const PoolPlan& plan() const { return *restriction_.plan; }
    void divide_nodes();
    void hide_nodes();
    esp_node_view node(NodeId node, std::uint64_t used_memory_mb) const noexcept;
    std::uint64_t seen_memory(std::uint32_t job, NodeId node,
                              std::uint64_t memory_mb) const noexcept;
    const Entry& entry_of(const Division* division) const {
        return entries_[division - plan().divisions.data()];
    }

    Restriction restriction_;
    std::vector<Entry> entries_;  // by division
    const Ledger* ledger_ = nullptr;
    bool confined_;
    esp_view view_{};
    bool changes_anything_ = false;
};

}  // namespace espalier::controller
