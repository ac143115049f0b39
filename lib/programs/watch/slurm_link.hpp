// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include "enforce/assignment.hpp"
#include "enforce/surroundings.hpp"

namespace espalier::enforce {

// Reads slurm.conf only at the first call to the controller, which most watchers never make.
class WatcherSlurm final : public enforce::Surroundings {
public:
    explicit WatcherSlurm(const enforce::Assignment& job) : job_(job) {}

    void log(std::string_view line) override;
    void log_error(std::string_view line) override;
    Result<void> tell_user(const std::string& text) override;
    Result<void> record(const MemoryFacts& facts) override;
    Result<void> kill_step(std::uint32_t step) override;
    Result<void> end_job() override;
    Result<enforce::JobState> read_job() override;

private:
    void prepare();
    Result<void> call(auto function, auto... arguments);

    enforce::Assignment job_;
    bool prepared_ = false;
};

}  // namespace espalier::enforce
