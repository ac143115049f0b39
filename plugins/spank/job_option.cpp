// SPDX-License-Identifier: GPL-2.0-or-later
#include "spank/job_option.hpp"

#include <fmt/format.h>
#include <sys/auxv.h>

#include <cerrno>
#include <cstdint>
#include <cstdlib>
#include <utility>

#include "compat/spank_command.hpp"

namespace espalier::spank {
namespace {

// sbatch and salloc export each job_env entry under this name, and all three commands read it.
std::string exported(const std::string& variable) {
    return "SLURM_SPANK_" + variable;
}

// getopt hands out pointers into argv, which Linux lays out from argv[0] up to below AT_EXECFN.
// The values of #SBATCH lines are on the heap.
bool is_on_command_line(const char* value) {
    const auto address = reinterpret_cast<std::uintptr_t>(value);
    return address >= reinterpret_cast<std::uintptr_t>(program_invocation_name) &&
           address < getauxval(AT_EXECFN);
}

}  // namespace

void forget_inherited(const std::string& variable) {
    unsetenv(variable.c_str());
    unsetenv(exported(variable).c_str());
}

bool JobOption::is_inherited(const char* value) const {
    return value == std::getenv(exported(variable_).c_str());
}

void JobOption::offer(const char* value) {
    const bool is_preview = compat::previews_command_line() && is_on_command_line(value) &&
                            previewed_.insert(value).second;
    if (!is_preview) value_ = value;
}

Result<void> JobOption::finish_component(spank_t spank) {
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
