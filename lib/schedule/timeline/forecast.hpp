// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <span>
#include <vector>

#include "topology/solver.hpp"

// Slurm counts more generously than the solver does: it takes in CPUs that are too few for a task,
// and nodes that the job has no tasks for. So a job that the solver cannot place may still fit by
// Slurm's figures, and these are kept beside the solver's.

namespace espalier {

// The most that a node could give a job.
struct NodeForecast {
    Candidate candidate;
    std::uint32_t most_cpus = 0;
    std::uint32_t most_gpus = 0;

    bool is_of_use() const { return candidate.cpus > 0 || candidate.required; }
};

struct Wants {
    Request request;
    std::uint32_t most_nodes = unlimited;
    std::uint32_t required_nodes = 0;
};

std::vector<Candidate> candidates_of(std::span<const NodeForecast> nodes);

// For another try after Slurm has turned down `refused`, which are in order. Each keeps required
// nodes, and returns whether it left any out. The second leaves out the poorest of them and all
// that are no better; or, if there are no better ones, does as the first.
bool drop_refused(std::vector<Candidate>& candidates, std::span<const NodeId> refused);
bool drop_the_poorest(std::vector<Candidate>& candidates, std::span<const NodeId> refused);

// With a span or slices, Slurm gets no try of its own at a job that the solver cannot place.
inline bool binds_slurm(const SolverOptions& options) {
    return options.max_level != unlimited || !options.slices.empty();
}

// By Slurm's figures, so that where this fails Slurm would.
bool may_suffice(std::span<const NodeForecast> nodes, const Wants& wants);

}  // namespace espalier
