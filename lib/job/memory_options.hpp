// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include "base/error.hpp"
#include "job/memory_rules.hpp"

namespace espalier {

Result<OnOom> parse_on_oom(std::string_view text);
std::string_view format_on_oom(OnOom what);

// "90", "90%:USR1" or "none".
Result<MemoryWarning> parse_memory_warning(std::string_view text);
std::string format_memory_warning(const MemoryWarning& warning);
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

// "job,90:USR1,report,clean_shm". Words that a later release adds are passed over.
std::string encode_watch(const MemoryWatch& watch);
std::optional<MemoryWatch> decode_watch(std::string_view text);

}  // namespace espalier
