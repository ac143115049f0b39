// SPDX-License-Identifier: GPL-2.0-or-later
#include "schedule/prediction/blockers.hpp"

#include <algorithm>

#include "schedule/prediction/predict.hpp"

namespace espalier {
namespace {

// Each takes a prediction of its own.
constexpr std::size_t most_tried_alone = 16;

void keep_those_on(std::span<const NodeId> nodes, std::vector<const RunningJob*>& jobs) {
    std::erase_if(jobs, [&](const RunningJob* job) {
        return std::ranges::none_of(job->holdings, [&](const auto& holding) {
            return std::ranges::binary_search(nodes, holding.node);
        });
    });
}

}  // namespace

void sort_by_end(std::vector<const RunningJob*>& jobs) {
    std::ranges::stable_sort(
        jobs, {}, [](const RunningJob* job) { return std::pair(job->end == 0, job->end); });
}

std::optional<Blockers> find_blockers(const Cluster& cluster, const Load& load,
                                      const PlainJob& job) {
    const auto after = [&](std::span<const RunningJob* const> ended) {
        return predict(cluster, load.without(ended), job, as_it_is);
    };
    std::vector<const RunningJob*> jobs;
    for (const auto& each : load.jobs()) jobs.push_back(&each);
    keep_those_on(suitable_nodes(cluster, load, job), jobs);
    sort_by_end(jobs);
    auto room = after(jobs);
    if (!room || after({})) return std::nullopt;

    for (std::size_t too_few = 0; too_few + 1 < jobs.size();) {
        const auto count = (too_few + jobs.size()) / 2;
        if (auto sooner = after(std::span(jobs).first(count))) {
            room = std::move(sooner);
            jobs.resize(count);
        } else {
            too_few = count;
        }
    }
    keep_those_on(room->nodes, jobs);
    // Some of those hold nothing that the job needs, such as a pool's members beside it.
    for (const auto* each : jobs.size() <= most_tried_alone ? jobs : decltype(jobs){}) {
        auto others = jobs;
        std::erase(others, each);
        if (auto still = after(others)) {
            room = std::move(still);
            jobs = std::move(others);
        }
    }
    return Blockers{.jobs = std::move(jobs), .nodes = room->nodes};
}

}  // namespace espalier
