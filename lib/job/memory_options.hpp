// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include "job/memory_rules.hpp"
#include "job/options.hpp"

namespace espalier {

std::span<const JobOptionSpec> memory_job_options();

Result<OnOom> parse_on_oom(std::string_view text);

// "90", "90%:USR1" or "none".
Result<MemoryWarning> parse_memory_warning(std::string_view text);
Result<bool> parse_memory_report(std::string_view text);

// Its part of a job's record.
struct MemoryOptions {
    std::optional<OnOom> on_oom = {};
    std::optional<MemoryWarning> warning = {};
    bool report = false;

    // Written at each start. The nodes read only this, and leave a job without it alone.
    std::optional<MemoryWatch> watch = {};

    bool operator==(const MemoryOptions&) const = default;
};

MemoryWatch watch_for(const MemoryOptions& options, const MemoryRules& rules,
                      std::string_view partition);

// Fails with the settings that Slurm lacks for holding jobs to their memory.
Result<void> check_memory_site(const MemorySite& site);

// " name=value" for each field that is set.
std::string encode_fields(const MemoryOptions& options);

// False if the field is one of these and its value is malformed.
bool decode_field(std::string_view name, std::string_view value, MemoryOptions& options);

// " --option=value" for each that SystemComment is to show.
std::string describe(const MemoryOptions& options);

}  // namespace espalier
