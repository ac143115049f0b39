// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <optional>
#include <span>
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
    std::string_view features;                  // joined by commas
    bool required = false;                      // by the job
    std::optional<std::string_view> gres = {};  // as in slurm.conf; unset if it is not known
    bool cpus_are_exact = false;  // an exclusive job gets just these, not at most these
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
    std::uint32_t cpus_per_gpu = 0;
    std::uint64_t memory_mb_per_gpu = 0;
    // Of an exclusive job: on each core, it pays memory_mb_per_cpu for at least so many threads.
    std::uint32_t charged_threads = 0;
    std::string_view gres = {};      // a list, as below
    std::string_view gpu_type = {};  // of all that it asks for
};

// The most that a node could give the job if it were idle; unset if it could never be used.
// What is not understood counts in the job's favour, so a refusal built on this is sound.
std::optional<Candidate> idle_candidate(const NodeSpec& node, const NodeNeeds& needs);

// The memory without which the node is of no use to the job.
std::uint64_t least_memory_mb(const NodeSpec& node, const NodeNeeds& needs);

// The GPUs in a list such as "gres:gpu:a100:2,gres/nic=1".
std::uint32_t gpus_in(std::string_view resources);

// The needs of a job whose GPUs are in such `lists`. Memory for each GPU replaces any other.
NodeNeeds with_gpu_terms(NodeNeeds needs, std::span<const std::string_view> lists,
                         std::uint32_t cpus_per_gpu, std::uint64_t memory_mb_per_gpu);

// The kinds in such a list, but for those of which it has none.
std::vector<std::string> gres_kinds_in(std::string_view resources);

// Likewise, each with its type in lower case if it has one: "gpu:a100", "nic".
std::vector<std::string> gres_names_in(std::string_view resources);

}  // namespace espalier
