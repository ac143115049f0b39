// SPDX-License-Identifier: GPL-2.0-or-later
#include "slurm/client/job_parts.hpp"

#include "slurm/client/memory_calls.h"

namespace espalier {

Result<std::vector<JobPart>> read_job_parts(std::uint32_t job) {
    struct Reading {
        std::vector<JobPart> parts;
        bool is_whole = true;
    } reading;
    const auto add_part = [](esp_job_part part, void* context) noexcept {
        auto& into = *static_cast<Reading*>(context);
        try {
            into.parts.push_back({.job = part.job,
                                  .out_of_memory = part.out_of_memory,
                                  .nodes = part.nodes,
                                  .comment = part.comment,
                                  .restarts = part.restarts,
                                  .is_pending = part.is_pending,
                                  .has_ended = part.has_ended,
                                  .node_list = part.node_list,
                                  .script_node = part.script_node});
        } catch (const std::bad_alloc&) {
            into.is_whole = false;
        }
    };
    if (const char* cause = esp_call_read_job(job, add_part, &reading)) return failure(cause);
    if (!reading.is_whole) return failure("no memory is left to read the job's comment");
    return std::move(reading.parts);
}

}  // namespace espalier
