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
    // `foreseen` are all that the placement was chosen from, in order.
    Shortlist(const esp_request& request, std::span<const Candidate> foreseen, Placement placement);

    const Placement& placement() const { return placement_; }
    // The placement's, and one of the lowest weight of all, since costs are counted from that.
    const std::vector<NodeId>& nodes() const { return nodes_; }

    bool is_borne_out(const esp_request& request, std::span<const esp_candidate> offered) const;

private:
    esp_request request_;
    Placement placement_;
    std::vector<NodeId> nodes_;
    std::vector<Candidate> foreseen_;
};

}  // namespace espalier::controller
