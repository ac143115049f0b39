// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <cstdint>
#include <ctime>
#include <optional>
#include <string>
#include <string_view>

#include "job/memory_options.hpp"
#include "job/placement_options.hpp"
#include "job/span.hpp"
#include "topology/slice.hpp"

namespace espalier {

// The entry of a job's spank_job_env in which the controller keeps the record.
inline constexpr const char* record_variable = "ESPALIER_JOB";

// A job's checked options. Slurm saves it with the job, so every later release must read it.
struct JobRecord {
    std::optional<Span> span = {};                    // unset: the partition's default
    std::optional<std::time_t> span_wait_began = {};  // when the job could first have started
    std::string core_pool = {};
    std::optional<WholeNodes> whole_nodes = {};
    bool also_exclusive = false;  // it would be, without --whole-nodes
    std::string among = {};
    Slices slices = {};
    bool balance = false;
    std::optional<RankOrder> rank_order = {};  // unset: tree with slices, else the partition's
    MemoryOptions memory = {};
    std::string mpi_stack = {};  // or no_stack; empty: the default of the partition of its start

    // What Espalier has changed in Slurm's own fields, so that it can change it back.
    bool exclusive = false;                       // Slurm sees a shared job, which pools may join
    std::optional<std::uint16_t> core_spec = {};  // likewise: in Slurm it means exclusive
    std::optional<std::uint32_t> priority = {};   // before it was lowered or the job held
    std::optional<std::uint16_t> sharing = {};    // Slurm's two bytes for it, before this run

    bool closed = false;  // in this run, no job of its own side may join it on a node

    bool operator==(const JobRecord&) const = default;
};

// "v1 span=2@600 since=1798218000": levels as numbers and waits in seconds, so that the meaning
// does not depend on the policy.
std::string encode_record(const JobRecord& record);
Result<JobRecord> decode_record(std::string_view text);

}  // namespace espalier
