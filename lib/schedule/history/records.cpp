// SPDX-License-Identifier: GPL-2.0-or-later
#include "schedule/history/records.hpp"

namespace espalier {

Records records_of(const Workload& workload) {
    const auto& names = workload.history().names;
    Records records;
    std::map<std::string, std::vector<std::time_t>> waits;
    for (std::size_t at = 0; at < workload.jobs().size(); ++at) {
        const auto& job = workload.jobs()[at];
        if (!job.noted) continue;
        const auto noted = *job.noted;
        const auto count_in = [&](Records::Use& use) {
            ++use.jobs;
            use.cpu_hours += static_cast<double>(job.seconds()) * job.cpus / 3600;
        };
        ++records.jobs;
        if (const auto& span = names[noted.span]; !span.empty()) {
            auto& use = records.by_span[span];
            ++use.jobs;
            use.held_back += noted.span_wait > 0 ? 1 : 0;
            use.locality.add(job, workload.recorded_position(at), workload.shape_of(at).best_level);
            waits[span].push_back(noted.span_wait);
        }
        if (const auto& pool = names[noted.pool]; !pool.empty()) count_in(records.by_pool[pool]);
        if (noted.was_killed) {
            count_in(records.killed);
            count_in(records.killed_by_user[names[job.user]]);
        }
    }
    for (auto& [span, use] : records.by_span) use.waits = Waits::of(std::move(waits[span]));
    return records;
}

}  // namespace espalier
