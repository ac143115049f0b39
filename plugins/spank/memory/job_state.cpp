// SPDX-License-Identifier: GPL-2.0-or-later
#include "spank/memory/job_state.hpp"

#include "compat/memory_calls.h"

namespace espalier::spank {

Result<enforce::JobState> read_job_state(std::uint32_t job) {
    enforce::JobState state;
    const auto add_part = [](esp_job_part part, void* context) noexcept {
        auto& whole = *static_cast<enforce::JobState*>(context);
        whole.out_of_memory |= part.out_of_memory;
        try {
            const auto peaks = read_facts(part.comment).peaks;
            whole.peaks.insert(whole.peaks.end(), peaks.begin(), peaks.end());
            if (!peaks.empty()) whole.nodes += part.nodes;
        } catch (const std::bad_alloc&) {
            whole.peaks.clear();
        }
    };
    if (const char* cause = esp_call_read_job(job, add_part, &state)) return failure(cause);
    return state;
}

}  // namespace espalier::spank
