// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "topology/request.hpp"

namespace espalier {

// A node as it is configured.
struct NodeSpec {
    NodeId id{};
    std::uint32_t cpus = 0;
    std::uint32_t threads_per_core = 1;
    std::uint64_t memory_mb = 0;
    std::uint32_t gpus = 0;
    std::uint32_t weight = 0;
    std::string_view features;  // joined by commas
    bool required = false;      // by the job
};

// What a job needs of each of its nodes. Zero asks for nothing.
struct NodeNeeds {
    std::uint32_t cpus = 0;
    std::uint32_t cpus_per_task = 0;
    std::uint32_t threads_per_core = 0;  // the most it may use
    std::uint64_t memory_mb = 0;
    std::uint64_t memory_mb_per_cpu = 0;
    std::uint32_t gpus = 0;
    std::uint32_t gpus_per_task = 0;
    std::string_view constraint;
};

// The most that a node could give the job if it were idle; unset if it could never be used.
// What is not understood counts in the job's favour, so a refusal built on this is sound.
std::optional<Candidate> idle_candidate(const NodeSpec& node, const NodeNeeds& needs);

// The GPUs in a list such as "gres:gpu:a100:2,gres/nic=1".
std::uint32_t gpus_in(std::string_view resources);

// The kinds in such a list, but for those of which it has none.
std::vector<std::string> gres_kinds_in(std::string_view resources);

}  // namespace espalier
