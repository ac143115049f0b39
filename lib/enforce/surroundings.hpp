// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <cstdint>

#include "policy/error.hpp"
#include "policy/memory/facts.hpp"

namespace espalier::enforce {

struct JobState {
    bool out_of_memory = false;
    std::size_t nodes = 0;
    std::vector<PeakFact> peaks;
};

// What a watcher needs of Slurm, for its own job.
class Surroundings {
public:
    virtual ~Surroundings() = default;

    virtual void log(std::string_view line) = 0;
    virtual void log_error(std::string_view line) = 0;

    // Returns before the text has reached the job's error output.
    virtual Result<void> tell_user(const std::string& text) = 0;
    virtual Result<void> record(const MemoryFacts& facts) = 0;
    virtual Result<void> kill_step(std::uint32_t step) = 0;
    virtual Result<void> end_job() = 0;
    virtual Result<JobState> read_job() = 0;
};

}  // namespace espalier::enforce
