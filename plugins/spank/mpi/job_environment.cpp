// SPDX-License-Identifier: GPL-2.0-or-later
#include "spank/mpi/job_environment.hpp"

#include <fmt/format.h>

namespace espalier::spank {

Result<void> change_task_environment(spank_t spank, const EnvironmentChange& change) {
    char** entries = nullptr;
    if (const auto status = spank_get_item(spank, S_JOB_ENV, &entries); status != ESPANK_SUCCESS) {
        return failure(
            fmt::format("cannot read the job's environment: {}", spank_strerror(status)));
    }
    Result<void> outcome;
    for_each_change(entries, change, [&](const char* name, const char* value) {
        const auto status =
            value ? spank_setenv(spank, name, value, 1) : spank_unsetenv(spank, name);
        if (status != ESPANK_SUCCESS) {
            outcome = failure(fmt::format("cannot set {}: {}", name, spank_strerror(status)));
        }
    });
    return outcome;
}

}  // namespace espalier::spank
