// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <deque>

#include "controller/gpu_picks.hpp"
#include "reserve/ledger.hpp"
#include "schedule/restriction.hpp"
#include "schedule/wanted_shares.hpp"
#include "slurm/controller/view/view.h"

namespace espalier::controller {

// A job's restriction and claim, as the view that lib/slurm puts before Slurm's test.
class JobView {
public:
    // What makes one node differ from another that is divided alike. Each may be null.
    struct Details {
        const GpuPicks* gpus = nullptr;        // it must outlive the view
        const WantedShares* wanted = nullptr;  // which are not lent
    };

    // `closed` are running jobs whose nodes it may not join on their side of the pools. The view
    // points into that list.
    JobView(const Terms& terms, Restriction restriction, Claim claim,
            std::span<const std::uint32_t> closed, Details details);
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
    const Entry* add_entry(const Division& division, const Side& side, GpuSet gpus);
    void divide_nodes();
    void add_details(std::span<const NodeId> nodes, const WantedShares* wanted);
    void hide_nodes();
    esp_node_view node(NodeId node, std::uint64_t used_memory_mb) const noexcept;
    std::uint64_t seen_memory(std::uint32_t job, NodeId node,
                              std::uint64_t memory_mb) const noexcept;
    const Entry& entry_of(NodeId node) const {
        const auto* own = index_of(node) < by_node_.size() ? by_node_[index_of(node)] : nullptr;
        return own != nullptr ? *own : *by_division_[plan().division_by_node[index_of(node)]];
    }

    Restriction restriction_;
    std::deque<Entry> entries_;
    std::vector<const Entry*> by_division_;  // with no GPUs and no loans
    std::vector<const Entry*> by_node_;      // null, or past the end, for a node that has neither
    const Ledger* ledger_ = nullptr;
    const GpuPicks* gpus_ = nullptr;
    bool confined_;
    esp_view view_{};
    bool changes_anything_ = false;
};

}  // namespace espalier::controller
