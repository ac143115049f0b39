// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <cstdint>

#include "base/error.hpp"
#include "job/memory_facts.hpp"

namespace espalier::enforce {

// What the controller knows of a job's memory.
struct MemoryStatus {
    bool out_of_memory = false;
    std::size_t nodes = 0;
    std::vector<PeakFact> peaks;
};

// From the controller's report of a job, or of each component of a heterogeneous one.
MemoryStatus memory_status_of(const auto& parts) {
    MemoryStatus status;
    for (const auto& part : parts) {
        const auto peaks = read_facts(part.comment).peaks;
        status.out_of_memory |= part.out_of_memory;
        status.peaks.insert(status.peaks.end(), peaks.begin(), peaks.end());
        if (!peaks.empty()) status.nodes += part.nodes;
    }
    return status;
}

// What a watcher needs of Slurm, for its own job.
class SlurmCalls {
public:
    virtual ~SlurmCalls() = default;

    virtual void log(std::string_view line) = 0;
    virtual void log_error(std::string_view line) = 0;

    // Returns before the text has reached the job's error output.
    virtual Result<void> tell_user(const std::string& text) = 0;
    virtual Result<void> send_facts(const MemoryFacts& facts) = 0;
    virtual Result<void> kill_step(std::uint32_t step) = 0;
    virtual Result<void> end_job() = 0;
    virtual Result<MemoryStatus> read_job() = 0;
};

}  // namespace espalier::enforce
