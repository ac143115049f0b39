// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include "schedule/prediction/free_room.hpp"
#include "schedule/prediction/plain_job.hpp"
#include "schedule/prediction/usage_limits.hpp"

// Where the controller would put a job under a given load. The decisions are the controller's own;
// only Slurm's test of each node is stood in for, by free_room().

namespace espalier {

struct Prediction {
    std::string partition = {};
    std::vector<NodeId> nodes = {};  // in order
    Usage usage = {};
    bool is_slurms_choice = false;  // the job fits on these, but Slurm picks its nodes by itself
    std::string doubt = {};         // why the job may not fit there after all
};

// In the first of its partitions that has room, by Slurm's order. Fails with what is lacking.
// Licences, limits on usage and the queue are left to the caller.
Result<Prediction> predict(const Cluster& cluster, const Load& load, const PlainJob& job,
                           Outlook outlook);

// The nodes on which the job could have a part, in any partition, if all were idle and in service.
std::vector<NodeId> suitable_nodes(const Cluster& cluster, const Load& load, const PlainJob& job);

}  // namespace espalier
