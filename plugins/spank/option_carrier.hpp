// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <optional>
#include <string>

#include "base/error.hpp"
#include "spank/spank_api.hpp"

namespace espalier::spank {

// Removes a job_env entry that an enclosing job left in this process's environment.
void forget_inherited(const std::string& variable);

// An option's way from sbatch, salloc or srun to the controller.
//
// Slurm keeps one value for a SPANK option and gives it to every component of a heterogeneous job
// from then on. This class gives each component the value that was written for it, or none.
class OptionCarrier {
public:
    explicit OptionCarrier(std::string variable) : variable_(std::move(variable)) {}

    // Whether a value that Slurm passed comes from the environment: from an enclosing job, or
    // from the component before. It must be Slurm's own pointer, not a copy.
    bool is_inherited(const char* value) const;

    // Slurm reads #SBATCH lines first, so the command line wins by coming last.
    void offer(const char* value) { value_ = value; }

    const std::optional<std::string>& value() const { return value_; }

    // Puts the last value offered into the component just read, and starts on the next.
    Result<void> finish_component(spank_t spank);

private:
    std::string variable_;
    std::optional<std::string> value_;
};

}  // namespace espalier::spank
