// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include "controller/job_notes.hpp"
#include "reserve/ledger.hpp"
#include "schedule/pool_refusal.hpp"
#include "slurm/controller/view/view.h"

namespace espalier::controller {

// The cluster as pools, --among and --whole-nodes let one job see it.
class JobView {
public:
    enum class Shape { as_asked, one_shared_node, whole_nodes, inside_pool };

    // `closed` are running jobs whose nodes it may not join on their side of the pools.
    JobView(const JobNotes& notes, Membership pool, Shape shape, const SiteState& site,
            std::vector<std::uint32_t> closed = {});
    // For an advance reservation of cores, to which memory is nothing.
    JobView(Membership pool, const SiteState& site);
    JobView(const JobView&) = delete;  // Slurm's side holds its address
    JobView& operator=(const JobView&) = delete;

    // Null if the job sees the cluster as it is.
    const esp_view* get() const { return changes_anything_ ? &view_ : nullptr; }

    bool takes_all_cores() const { return side_.all_cores; }

    // A member that may use cores beyond its pool.
    bool may_leave_its_pool() const { return side_.pool && !confined_; }
    const std::vector<std::uint32_t>& closed() const { return closed_; }

    bool hides_anything() const { return view_.node != nullptr; }

    // "beside pool a"
    std::string describe(const JobNotes& notes) const;

    // Why the job would not fit an idle cluster, where that can be told in numbers.
    Result<void> check_fit(const JobNotes& notes) const;

private:
    struct Entry {
        Access access;
        esp_core_rule rule;
    };

    void divide_nodes();
    void hide_nodes();
    Restriction restriction() const;
    esp_node_view node(NodeId node, std::uint64_t used_memory_mb) const noexcept;
    std::uint64_t seen_memory(std::uint32_t job, NodeId node,
                              std::uint64_t memory_mb) const noexcept;
    const Entry& entry_of(const Division* division) const {
        return entries_[division - site_.plan.divisions.data()];
    }

    const SiteState& site_;
    Side side_;
    bool confined_ = false;
    std::vector<Entry> entries_;  // by division
    std::vector<std::uint32_t> closed_;
    const Ledger* ledger_ = nullptr;
    std::shared_ptr<const std::vector<bool>> among_;
    bool specialises_cores_ = false;
    esp_view view_{};
    bool changes_anything_ = false;
};

}  // namespace espalier::controller
