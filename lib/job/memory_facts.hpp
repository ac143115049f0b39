// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <cstdint>

#include "job/memory_rules.hpp"

// What the nodes have seen of a job's memory, as lines of its SystemComment. Scripts read them,
// so their form is fixed:
//
//   espalier: oom node=n2 step=0 hit=job limit=200M peak=200M ended=job
//   espalier: peak n1=12M/200M n2=190M/200M
//   espalier: need n1=9M n2=85M

namespace espalier {

struct OomFact {
    // Whose limit it was. `node`: none of the job's; the node itself ran short.
    enum class Hit { job, step, node };

    std::string node;
    std::string step;  // a number, batch, interactive or extern
    Hit hit = Hit::job;
    std::uint64_t limit_mb = 0;
    std::uint64_t peak_mb = 0;
    OnOom ended = OnOom::task;

    bool operator==(const OomFact&) const = default;
};

struct PeakFact {
    std::string node;
    std::uint64_t peak_mb = 0;  // with file cache
    std::uint64_t request_mb = 0;
    std::optional<std::uint64_t> need_mb = {};  // without; a node with an earlier release has none

    bool operator==(const PeakFact&) const = default;
};

struct MemoryFacts {
    std::vector<OomFact> kills = {};
    std::vector<PeakFact> peaks = {};

    bool operator==(const MemoryFacts&) const = default;
};

// Every squeue fetches every comment, so these bound its size.
inline constexpr std::size_t max_kill_facts = 4;    // the first ones, and the one that ends the job
inline constexpr std::size_t max_peak_facts = 256;  // the highest

void keep_highest_peaks(std::vector<PeakFact>& peaks, std::size_t count);

std::string format_facts(const MemoryFacts& facts);
bool is_fact_line(std::string_view line);

// Passes over other lines, and fields that a later release added.
MemoryFacts read_facts(std::string_view comment);

// A comment that another plugin began comes back as it is.
std::string add_facts(std::string_view comment, const MemoryFacts& news);
std::string remove_facts(std::string_view comment);

// What --mem-report prints: a line for each node.
std::vector<std::string> report_lines(const std::vector<PeakFact>& peaks, std::size_t job_nodes);

}  // namespace espalier
