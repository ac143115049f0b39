// SPDX-License-Identifier: GPL-2.0-or-later
#include "schedule/history/replay.hpp"

#include <algorithm>
#include <numeric>

namespace espalier {

Waits Waits::of(std::vector<std::time_t> waits) {
    if (waits.empty()) return {};
    const auto rank = waits.begin() + (std::ssize(waits) * 95 + 99) / 100 - 1;
    std::ranges::nth_element(waits, rank);
    const auto sum = std::accumulate(waits.begin(), waits.end(), 0.0);
    return {.mean = sum / static_cast<double>(waits.size()), .percentile_95 = *rank};
}

void RunTally::add(std::size_t job, std::time_t start, Position position) {
    const auto& past = workload_.jobs()[job];
    locality_.add(past, position, workload_.shape_of(job).best_level);
    waits_.push_back(start - past.queued);
    cpu_seconds_ += static_cast<double>(past.seconds()) * workload_.cpus_of(job);
    first_arrival_ = std::min(first_arrival_, past.queued);
    last_end_ = std::max(last_end_, start + past.seconds());
    if (progress_ && waits_.size() % 256 == 0) progress_(waits_.size());
}

Run RunTally::result(std::size_t exceptions) && {
    double offered = 0;
    workload_.areas().front().nodes.for_each([&](NodeId node) {
        offered += static_cast<double>(last_end_ - first_arrival_) *
                   workload_.capacities()[index_of(node)].cpus;
    });
    return {.locality = locality_,
            .waits = Waits::of(std::move(waits_)),
            .utilization = offered > 0 ? std::min(1.0, cpu_seconds_ / offered) : 0,
            .exceptions = exceptions};
}

Run replay_as_recorded(const Workload& workload) {
    RunTally tally(workload, {});
    for (std::size_t at = 0; at < workload.jobs().size(); ++at)
        tally.add(at, workload.jobs()[at].start, workload.recorded_position(at));
    return std::move(tally).result(0);
}

Run replay_at_same_times(const Workload& workload, const Progress& progress) {
    RunTally tally(workload, progress);
    NodeUse use(workload.capacities());
    std::multimap<std::time_t, std::vector<Part>> running;  // by their ends
    std::time_t now = 0;
    const auto advance_to = [&](std::time_t time) {
        now = std::max(now, time);
        for (; !running.empty() && running.begin()->first <= now; running.erase(running.begin()))
            use.release(running.begin()->second);
    };
    std::size_t exceptions = 0;
    for (std::size_t at = 0; at < workload.jobs().size(); ++at) {
        const auto& job = workload.jobs()[at];
        const auto& area = workload.area_of(at);
        const auto& need = workload.shape_of(at).need;
        advance_to(job.start);
        auto placed = use.place(need, area.nodes, *area.fabric, area.options);
        while (!placed && !workload.has_nodes() && !running.empty()) {
            advance_to(running.begin()->first);
            placed = use.place(need, area.nodes, *area.fabric, area.options);
        }
        exceptions += !placed || now > job.start ? 1 : 0;
        tally.add(
            at, now,
            placed ? Position::under(placed->top, *area.fabric) : workload.recorded_position(at));
        auto parts =
            use.parts_on(placed ? std::move(placed->nodes) : workload.history().nodes_of(job), need,
                         workload.cpus_of(at));
        use.hold(parts);
        running.emplace(now + job.seconds(), std::move(parts));
    }
    return std::move(tally).result(exceptions);
}

}  // namespace espalier
