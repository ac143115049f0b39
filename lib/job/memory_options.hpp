// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <cstdint>

#include "base/error.hpp"
#include "job/memory_rules.hpp"

namespace espalier {

Result<OnOom> parse_on_oom(std::string_view text);
std::string_view format_on_oom(OnOom what);

// "90", "90%:USR1" or "none".
Result<MemoryWarning> parse_memory_warning(std::string_view text);
std::string format_memory_warning(const MemoryWarning& warning);
Result<bool> parse_memory_report(std::string_view text);

// What the nodes need to know of one run of a job, and only the controller knows.
struct MemoryRun {
    // What the job asks memory for. `all`: for all that a node has.
    enum class Unit { node, cpu, gpu, all };

    std::uint32_t restarts = 0;  // tells this run from the job's others
    Unit unit = Unit::node;
    std::uint64_t unit_mb = 0;   // for each CPU or GPU
    std::uint64_t most_mb = 0;   // that its partition allows on a node; 0: no such limit
    bool several_tasks = false;  // on a node

    bool operator==(const MemoryRun&) const = default;
};

// Its part of a job's record.
struct MemoryOptions {
    std::optional<OnOom> on_oom = {};
    std::optional<MemoryWarning> warning = {};
    bool report = false;

    // Written at each start. The nodes read only this, and leave a job without it alone.
    std::optional<MemoryWatch> watch = {};
    std::optional<MemoryRun> run = {};  // unset for a job that an earlier release started

    bool operator==(const MemoryOptions&) const = default;
};

MemoryWatch watch_for(const MemoryOptions& options, const MemoryRules& rules,
                      std::string_view partition);

// Fails with the settings that Slurm lacks for holding jobs to their memory.
Result<void> check_memory_site(const MemorySite& site);

// "job,90:USR1,report,clean_shm". Words that a later release adds are passed over.
std::string encode_watch(const MemoryWatch& watch);
std::optional<MemoryWatch> decode_watch(std::string_view text);

// "2,cpu,500,0,1", in the order of the members. Likewise.
std::string encode_run(const MemoryRun& run);
std::optional<MemoryRun> decode_run(std::string_view text);

}  // namespace espalier
