// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <cstdint>
#include <limits>

#include "topology/ids.hpp"

namespace espalier {

inline constexpr std::uint32_t unlimited = std::numeric_limits<std::uint32_t>::max();

// What a job asks for, in total over its nodes.
struct Request {
    // How the node count is chosen between min_nodes and max_nodes.
    enum class Count {
        cheapest,  // by the cost, as for a job that gives only its tasks
        most,      // the largest that fits, before anything else
        fewest,    // the smallest that fits, before anything else
    };

    std::uint32_t min_nodes = 1;
    std::uint32_t max_nodes = unlimited;
    Count count = Count::cheapest;
    std::uint32_t cpus = 0;
    std::uint32_t gpus = 0;
    bool exclusive = false;
    bool uses_gpus = false;  // in any way, also where `gpus` is 0 since it asks for them by node
};

// A node that meets the job's per-node demands (memory, tasks and GPUs per node, features).
struct Candidate {
    NodeId node{};
    std::uint32_t cpus = 0;  // what it can give this job, in whole tasks
    std::uint32_t gpus = 0;
    bool required = false;

    // A higher tier is used only if the job does not fit without: nodes that must boot, say.
    std::uint32_t tier = 0;
    std::uint32_t weight = 0;

    // What an exclusive job takes with the node: its cores, and GPUs beyond those asked for.
    std::uint32_t cores = 0;
    std::uint32_t spare_gpus = 0;

    // For breaking ties.
    std::uint32_t free_cpus = 0;
    bool idle = false;
    std::uint32_t idle_gpus = 0;  // of any type, whether or not the job could use them
};

}  // namespace espalier
