// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include "base/error.hpp"
#include "mpi/node_counts.hpp"

// The ranks of a step whose tasks Slurm has already spread over its nodes. Each node keeps its
// tasks, and so their CPUs and GPUs; only their numbers change.

namespace espalier {

using NodeNames = std::vector<std::string>;

// The positions in `nodes`, in the order that their names have in `order`. Any others come last.
std::vector<std::size_t> positions_by_order(const NodeNames& nodes, const NodeNames& order);

struct RankNumbers {
    NodeCounts first_ranks;  // of each node; the others there follow it
    // The same ranks share a node as would in Slurm's order, so MPI need not be told more.
    bool keeps_groups = true;
};

// `pmi` is the step's --mpi. Fails where that could not tell MPI which ranks share a node.
Result<RankNumbers> number_ranks(const NodeNames& nodes, std::span<const unsigned> tasks,
                                 const NodeNames& order, std::string_view pmi);

}  // namespace espalier
