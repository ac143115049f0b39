// SPDX-License-Identifier: GPL-2.0-or-later
#include "programs/watch/slurm_link.hpp"

#include <cstdio>
#include <utility>

#include "slurm/client/job_parts.hpp"
#include "slurm/client/memory_calls.h"

namespace espalier::enforce {

// Not fmt::print, which throws once slurmstepd is gone.
void SlurmLink::log(std::string_view line) {
    std::fprintf(stderr, "%.*s\n", static_cast<int>(line.size()), line.data());
}

void SlurmLink::log_error(std::string_view line) {
    log("error: " + std::string(line));
}

void SlurmLink::prepare() {
    if (!std::exchange(prepared_, true)) esp_calls_begin();
}

Result<void> SlurmLink::call(auto function, auto... arguments) {
    prepare();
    if (const char* cause = function(arguments...)) return failure(cause);
    return {};
}

Result<void> SlurmLink::tell_user(const std::string& text) {
    return call(esp_call_tell_user, job_.whole_job(), text.c_str());
}

Result<void> SlurmLink::tell_script(const std::string& node, const std::string& text) {
    return call(esp_call_tell_script, job_.whole_job(), node.c_str(), text.c_str());
}

Result<void> SlurmLink::send_facts(const MemoryFacts& facts) {
    const auto* restarts = job_.run ? &job_.run->restarts : nullptr;
    return call(esp_call_send_facts, job_.job, restarts, format_facts(facts).c_str());
}

Result<void> SlurmLink::kill_step(std::uint32_t step) {
    if (job_.leader != 0) return call(esp_call_kill_step_in_components, job_.leader, step);
    return call(esp_call_kill_step, job_.job, step);
}

Result<void> SlurmLink::end_job() {
    return call(esp_call_end_job, job_.whole_job());
}

Result<MemoryStatus> SlurmLink::read_job() {
    prepare();
    return read_job_parts(job_.whole_job()).map([&](const auto& parts) {
        auto status = memory_status_of(parts);
        for (const auto& part : parts) {
            if (part.job == job_.whole_job()) status.script_node = part.script_node;
            if (part.job != job_.job) continue;
            const bool has_this_node = esp_list_has_node(part.node_list.c_str(), node_.c_str());
            status.standing = standing_of(part, job_.run, has_this_node);
        }
        return status;
    });
}

}  // namespace espalier::enforce
