// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include "enforce/assignment.hpp"
#include "enforce/slurm_calls.hpp"

namespace espalier::enforce {

// Reads slurm.conf only at the first call to the controller, which most watchers never make.
class SlurmLink final : public SlurmCalls {
public:
    SlurmLink(const Assignment& job, std::string node) : job_(job), node_(std::move(node)) {}

    void log(std::string_view line) override;
    void log_error(std::string_view line) override;
    Result<void> tell_user(const std::string& text) override;
    Result<void> tell_script(const std::string& node, const std::string& text) override;
    Result<void> send_facts(const MemoryFacts& facts) override;
    Result<void> kill_step(std::uint32_t step) override;
    Result<void> end_job() override;
    Result<MemoryStatus> read_job() override;

private:
    void prepare();
    Result<void> call(auto function, auto... arguments);

    Assignment job_;
    std::string node_;
    bool prepared_ = false;
};

}  // namespace espalier::enforce
