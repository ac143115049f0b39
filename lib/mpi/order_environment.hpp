// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include "mpi/environment.hpp"
#include "mpi/rank_numbers.hpp"

// The tree order of a job's nodes in the environment of its commands.

namespace espalier {

// The variable in which the controller gives a job's commands the order, as a hostlist; it is empty
// if that would be too long. srun takes these from all components of a heterogeneous job, and keeps
// the first value that it finds for a name, so each component has a name of its own.
std::string order_variable(unsigned component);

// For users.
inline constexpr const char* nodes_variable = "ESPALIER_NODES";
inline constexpr const char* node_rank_variable = "ESPALIER_NODE_RANK";

// From which each mpirun takes its hosts.
inline constexpr const char* launcher_list_variable = "SLURM_NODELIST";

using ExpandHostlist = std::function<NodeNames(const std::string& hostlist)>;

struct NodeOrder {
    std::string hostlist;
    NodeNames names;
};

bool has_order(const Environment& environment);

// That of the component which has the node.
std::optional<NodeOrder> order_with(const std::string& node, const Environment& environment,
                                    const ExpandHostlist& expand);

// For a script or a shell, which may call mpirun: sets ESPALIER_NODES, and puts the list of hosts
// in that order; both by the first component. Slurm's lists of counts go on lining up with both of
// its lists of nodes.
void give_order_to_shell(Environment& environment, const ExpandHostlist& expand);

// Sets ESPALIER_NODES and ESPALIER_NODE_RANK. A shell must not have the latter, since Hydra's
// mpirun would give its value to the ranks on all nodes.
void give_order_to_task(Environment& environment, const ExpandHostlist& expand);

// Puts Slurm's lists back as they were, unless the user has set others since.
void restore_slurms_lists(Environment& environment);

// For a job that is submitted from inside another.
void forget_order(Environment& environment);

}  // namespace espalier
