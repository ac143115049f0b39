// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <optional>
#include <span>

#include "slurm/controller/job_test/job_test.h"
#include "topology/solver.hpp"

namespace espalier::controller {

// The best placement by a forecast of what each node can give, so that Slurm need look at no other
// node. The forecast never promises too little. So if Slurm's own figures bear it out on these
// nodes, no better placement exists.
class Shortlist {
public:
    // Unset if there is no forecast for such a job.
    static std::optional<Shortlist> draw_up(esp_job_test* test, const esp_trial& trial,
                                            bool marks_are_current, const Fabric& fabric,
                                            const SolverOptions& options);

    const std::optional<Placement>& placement() const { return placement_; }
    // Neither Espalier nor Slurm would find it a place on what is free now.
    bool hopeless() const { return hopeless_; }
    esp_shortlist nodes() const { return {numbers_.data(), numbers_.size()}; }

    bool is_borne_out(const esp_request& request, std::span<const esp_candidate> offered) const;

private:
    void list_nodes(std::span<const esp_candidate> foreseen);

    esp_request request_{};
    std::optional<Placement> placement_;
    bool hopeless_ = false;
    // The placement's, and one of the lowest weight of all, since costs are counted from that.
    std::vector<std::uint32_t> numbers_;
    std::vector<esp_candidate> foreseen_;
};

}  // namespace espalier::controller
