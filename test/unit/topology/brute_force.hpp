// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <optional>

#include "topology/solver.hpp"

namespace espalier::test {

// The placement rules written out by enumeration, with none of the library's code.
class BruteForce {
public:
    // Level, switches by level, lack of balance, weight, GPUs, cores, nodes, and the ties.
    using Cost = std::vector<std::uint64_t>;

    BruteForce(const std::vector<SwitchSpec>& specs, std::vector<Candidate> candidates,
               const Request& request, const SolverOptions& options);

    std::optional<Cost> best() const;

    // Unset if the rules do not allow the set.
    std::optional<Cost> cost_of(const std::vector<NodeId>& nodes) const;

private:
    using Set = std::uint32_t;  // a bit for each candidate

    std::optional<Cost> cost_if_enough(Set set) const;
    bool can_be_sliced(Set set, std::span<const Slice> slices) const;
    void keep_least(auto key);

    std::vector<Candidate> candidates_;
    Request request_;
    SolverOptions options_;
    std::vector<std::pair<unsigned, Set>> switches_;  // level and candidates
    std::vector<std::pair<Set, Cost>> allowed_;
};

}  // namespace espalier::test
