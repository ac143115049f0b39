// SPDX-License-Identifier: GPL-2.0-or-later
#include "schedule/history/locality.hpp"

#include <algorithm>
#include <bit>

namespace espalier {
namespace {

constexpr std::size_t most_periods = 36;
constexpr std::size_t worst_count = 10;

void count_in(Locality::Amount& amount, const PastJob& job) {
    ++amount.jobs;
    amount.node_hours += job.node_hours();
}

void choose_periods(Survey& survey, std::time_t first, std::time_t last) {
    constexpr std::time_t hour = 3600;
    constexpr std::time_t day = 24 * hour;
    constexpr std::time_t week = 7 * day;
    const std::time_t least = (last - first) / std::time_t{most_periods - 1} + 1;
    survey.period = least <= hour ? hour : least <= day ? day : (least + week - 1) / week * week;
    std::tm local{};
    localtime_r(&first, &local);
    survey.first_period = first - local.tm_sec - local.tm_min * 60 -
                          (survey.period > hour ? local.tm_hour * hour : 0);
    survey.by_period.resize((last - survey.first_period) / survey.period + 1);
}

}  // namespace

void Locality::add(const PastJob& job, Position position, unsigned best_level) {
    if (job.node_count < 2) return;
    count_in(all, job);
    if (position.level <= best_level) {
        count_in(at_best_level, job);
    } else if (position.is_under_top) {
        count_in(needless_top_crossings, job);
    }
}

Survey survey_of(const Workload& workload) {
    const auto jobs = workload.jobs();
    Survey survey;
    choose_periods(survey, jobs.front().start, jobs.back().start);
    std::vector<std::pair<double, std::size_t>> losses;
    for (std::size_t at = 0; at < jobs.size(); ++at) {
        const auto& job = jobs[at];
        if (job.node_count < 2) continue;
        const auto position = workload.recorded_position(at);
        const auto best = std::min(position.level, workload.shape_of(at).best_level);
        for (auto* part :
             {&survey.total, &survey.by_partition[workload.history().names[job.partition]],
              &survey.by_size[std::bit_ceil(job.node_count)],
              &survey.by_period[(job.start - survey.first_period) / survey.period]}) {
            part->add(job, position, best);
        }
        survey.by_level.resize(std::max<std::size_t>(survey.by_level.size(), position.level));
        count_in(survey.by_level[position.level - 1].got, job);
        count_in(survey.by_level[best - 1].best, job);
        if (position.level > best)
            losses.emplace_back(-job.node_hours() * (position.level - best), at);
    }
    const auto count = std::min(losses.size(), worst_count);
    std::ranges::partial_sort(losses, losses.begin() + static_cast<std::ptrdiff_t>(count));
    for (const auto& [loss, job] : std::span(losses).first(count)) survey.worst.push_back(job);
    return survey;
}

}  // namespace espalier
