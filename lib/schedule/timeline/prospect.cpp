// SPDX-License-Identifier: GPL-2.0-or-later
#include "schedule/timeline/prospect.hpp"

#include <algorithm>

namespace espalier {

std::vector<Departure> timeline_of(std::vector<Departure> running) {
    std::ranges::sort(running, {},
                      [](const Departure& each) { return std::pair(each.end, each.job); });
    return running;
}

Prospect::Prospect(std::vector<NodeForecast> present, std::span<const std::uint32_t> preemptable,
                   std::span<const Departure> timeline)
    : preemptable_count_(preemptable.size()), changes_(std::move(present)), ends_{changes_.size()} {
    departures_.reserve(std::max(preemptable.size(), timeline.size()));
    for (const auto job : preemptable) departures_.push_back({.job = job});
    std::vector sorted(preemptable.begin(), preemptable.end());
    std::ranges::sort(sorted);
    for (const auto& departure : timeline) {
        if (!std::ranges::binary_search(sorted, departure.job)) departures_.push_back(departure);
    }
}

std::size_t Prospect::step_at(std::time_t time) const {
    const auto ending = std::span(departures_).subspan(preemptable_count_);
    return preemptable_count_ +
           (std::ranges::upper_bound(ending, time, {}, &Departure::end) - ending.begin());
}

std::span<const NodeForecast> Prospect::changes_until(std::size_t step, const Source& source) {
    while (ends_.size() <= step) {
        source(departure(ends_.size()).job, changes_);
        ends_.push_back(changes_.size());
    }
    return std::span(changes_).first(ends_[step]);
}

std::span<const NodeForecast> Prospect::changes_at(std::size_t step, const Source& source) {
    const auto all = changes_until(step, source);
    return step == 0 ? all : all.subspan(ends_[step - 1]);
}

}  // namespace espalier
