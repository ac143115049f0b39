// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <optional>

#include "schedule/timeline/prospect.hpp"
#include "topology/solver.hpp"

namespace espalier {

// One bit for each node, from the lowest bit of the first word.
struct NodeBits {
    std::span<const std::uint64_t> words;

    bool has(NodeId node) const {
        const auto at = index_of(node);
        return at / 64 < words.size() && (words[at / 64] >> at % 64 & 1) != 0;
    }
};

// Finds the steps of a prospect at which its job fits on the nodes that are offered to it.
class FitSearch {
public:
    FitSearch(Prospect& prospect, Prospect::Source source, NodeBits offered, const Fabric& fabric,
              const Wants& wants, const SolverOptions& options);

    const Prospect& prospect() const { return prospect_; }
    unsigned span() const { return options_.max_level; }

    struct Fit {
        std::size_t step = 0;
        unsigned level = 0;
    };

    // The first from `first` to `last` at which it fits on that level or a lower one.
    std::optional<Fit> first_fit(std::size_t first, std::size_t last, unsigned max_level);
    std::optional<unsigned> level_at(std::size_t step, unsigned max_level);

    // Slurm might place the job at this step where the solver cannot. A span or slices rule that
    // out, since Espalier then declines all that the solver does.
    bool slurm_may_differ(std::size_t step);

    // Whether the job that leaves at this step has an offered node.
    bool matters(std::size_t step);

    // Each in order.
    std::vector<Candidate> candidates_at(std::size_t step);
    std::vector<NodeId> nodes_that_could_serve(std::size_t step);

    // The jobs on any of `nodes`, which are in order, that end by this step and are not preempted.
    std::vector<std::uint32_t> jobs_ended(std::size_t step, std::span<const NodeId> nodes);

private:
    std::vector<NodeForecast> nodes_at(std::size_t step);
    std::optional<std::size_t> first_with_enough(std::size_t last, unsigned max_level);

    Prospect& prospect_;
    Prospect::Source source_;
    NodeBits offered_;
    const Fabric& fabric_;
    Wants wants_;
    SolverOptions options_;
};

}  // namespace espalier
