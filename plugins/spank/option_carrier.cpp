// SPDX-License-Identifier: GPL-2.0-or-later
#include "spank/option_carrier.hpp"

#include <fmt/format.h>

#include <cstdlib>
#include <utility>

namespace espalier::spank {
namespace {

// sbatch and salloc export each job_env entry under this name, and all three commands read it.
std::string exported(const std::string& variable) {
    return "SLURM_SPANK_" + variable;
}

}  // namespace

void forget_inherited(const std::string& variable) {
    unsetenv(variable.c_str());
    unsetenv(exported(variable).c_str());
}

bool OptionCarrier::is_inherited(const char* value) const {
    return value == std::getenv(exported(variable_).c_str());
}

Result<void> OptionCarrier::finish_component(spank_t spank) {
    const auto value = std::exchange(value_, std::nullopt);
    const auto status = value
                            ? spank_job_control_setenv(spank, variable_.c_str(), value->c_str(), 1)
                            : spank_job_control_unsetenv(spank, variable_.c_str());
    if (status != ESPANK_SUCCESS) {
        return failure(
            fmt::format("cannot pass {} to the job: {}", variable_, spank_strerror(status)));
    }
    return {};
}

}  // namespace espalier::spank
