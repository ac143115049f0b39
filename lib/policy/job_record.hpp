// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <ctime>
#include <optional>
#include <string>
#include <string_view>

#include "policy/span.hpp"

namespace espalier {

// The entries of a job's spank_job_env that are Espalier's: what the user typed, and the record
// that the controller makes of it.
inline constexpr const char* span_option_variable = "_SLURM_SPANK_OPTION_espalier_span";
inline constexpr const char* record_variable = "ESPALIER_JOB";

// A job's checked options. Slurm saves it with the job, so every later release must read it.
struct JobRecord {
    std::optional<Span> span;                    // unset: the partition's default
    std::optional<std::time_t> span_wait_began;  // when the job could first have started

    bool operator==(const JobRecord&) const = default;
};

// "v1 span=2@600 since=1798218000": levels as numbers and waits in seconds, so that the meaning
// does not depend on the policy.
std::string encode_record(const JobRecord& record);
Result<JobRecord> decode_record(std::string_view text);

}  // namespace espalier
