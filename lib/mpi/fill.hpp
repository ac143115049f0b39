// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "mpi/environment.hpp"
#include "mpi/node_counts.hpp"

// The tasks of a job with --whole-nodes=fill.

namespace espalier {

// The variable in which the controller gives the job's commands its Fill, once it has nodes.
inline constexpr const char* fill_variable = "SLURM_ESPALIER_FILL";

// What a job has of one node.
struct NodeCpus {
    unsigned cores = 0;
    unsigned cpus = 0;  // hardware threads that its tasks may use
};

struct Fill {
    unsigned tasks = 0;
    unsigned nodes = 0;
    unsigned cpus_per_task = 0;  // 0: a core each, on nodes where that is more than one CPU
    std::string tasks_per_node;  // as in SLURM_TASKS_PER_NODE: 4(x2),6

    bool operator==(const Fill&) const = default;
};

// `cpus_per_task` is the job's -c, or 0 if it gave none.
NodeCounts tasks_that_fill(std::span<const NodeCpus> nodes, unsigned cpus_per_task);
Fill fill_nodes(std::span<const NodeCpus> nodes, unsigned cpus_per_task);

std::string encode_fill(const Fill& fill);
std::optional<Fill> decode_fill(std::string_view text);

// The variables from which srun and each mpirun take the number of tasks.
EnvironmentEdits fill_environment(const Fill& fill);

}  // namespace espalier
