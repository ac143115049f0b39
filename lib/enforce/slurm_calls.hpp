// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <cstdint>

#include "base/error.hpp"
#include "job/memory_facts.hpp"
#include "job/memory_options.hpp"

namespace espalier::enforce {

// What has become of the run of a job that a watcher was started for, on its node.
// `replaced`: the job was requeued, or goes on without this node, or is forgotten.
enum class Standing { running, ended, replaced };

// `part` is what the controller says of the watcher's job now.
Standing standing_of(const auto& part, const std::optional<MemoryRun>& run, bool has_this_node) {
    if (part.is_pending || (run && run->restarts != part.restarts)) return Standing::replaced;
    // A job that has ended lists only the nodes that are still cleaning up.
    if (part.has_ended) return Standing::ended;
    return has_this_node ? Standing::running : Standing::replaced;
}

// What the controller knows of a job's memory.
struct MemoryStatus {
    Standing standing = Standing::replaced;
    std::string script_node;  // empty unless it is a batch job
    bool out_of_memory = false;
    std::size_t nodes = 0;
    std::vector<PeakFact> peaks;
};

// From the controller's report of a job, or of each component of a heterogeneous one.
MemoryStatus memory_status_of(const auto& parts) {
    MemoryStatus status;
    for (const auto& part : parts) {
        const auto peaks = read_facts(part.comment).peaks;
        status.out_of_memory |= part.out_of_memory;
        status.peaks.insert(status.peaks.end(), peaks.begin(), peaks.end());
        if (!peaks.empty()) status.nodes += part.nodes;
    }
    return status;
}

// What a watcher needs of Slurm, for its own job. Any thread may log. The other calls may take a
// minute while the controller is away, so only the Courier makes them.
class SlurmCalls {
public:
    virtual ~SlurmCalls() = default;

    virtual void log(std::string_view line) = 0;
    virtual void log_error(std::string_view line) = 0;

    // Both return before the text has reached the job's error output.
    virtual Result<void> tell_user(const std::string& text) = 0;
    virtual Result<void> tell_script(const std::string& node, const std::string& text) = 0;

    virtual Result<void> send_facts(const MemoryFacts& facts) = 0;
    virtual Result<void> kill_step(std::uint32_t step) = 0;
    virtual Result<void> end_job() = 0;
    virtual Result<MemoryStatus> read_job() = 0;
};

}  // namespace espalier::enforce
