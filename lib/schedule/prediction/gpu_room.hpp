// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include "schedule/prediction/load.hpp"
#include "schedule/restriction.hpp"

// What the GPUs of a node own, in numbers alone. Outside the controller Slurm does not tell which
// GPU is on which socket, so which cores they are is not known for certain.

namespace espalier {

struct Amounts {
    std::uint32_t cores = 0;
    std::uint64_t memory_mb = 0;
};

struct GpuRoom {
    Amounts own;                       // of the idle GPUs that the job would get
    Amounts kept;                      // unused, but for other GPUs
    std::uint64_t used_memory_mb = 0;  // of their own shares, by the jobs that hold GPUs
    std::vector<const RunningJob*> within_their_shares = {};  // they use nothing else of the node
};

// `load` is null for an idle node.
GpuRoom gpu_room_on(NodeId node, const Division& division, const Restriction& restriction,
                    const Load* load);

// "pool feed keeps 4 cores and 32000 MB for each GPU"; empty if the job is not kept from any.
std::string describe_gpu_shares(std::span<const Division* const> divisions,
                                const Restriction& restriction);

}  // namespace espalier
