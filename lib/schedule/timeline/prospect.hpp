// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <ctime>
#include <functional>

#include "schedule/timeline/forecast.hpp"

namespace espalier {

struct Departure {
    std::uint32_t job = 0;
    std::time_t end = 0;  // by its time limit
};

// The running jobs in the order of their ends.
std::vector<Departure> timeline_of(std::vector<Departure> running);

// What each node could give one job as others leave: first the jobs that it may preempt, and then
// the rest as they end. Step 0 is the present, and at step n the first n of them have left.
class Prospect {
public:
    // Takes a job to have left, and appends what each of its nodes could give after that.
    using Source = std::function<void(std::uint32_t job, std::vector<NodeForecast>& changes)>;

    Prospect(std::vector<NodeForecast> present, std::span<const std::uint32_t> preemptable,
             std::span<const Departure> timeline);

    std::size_t last_step() const { return departures_.size(); }
    std::size_t preemptable_count() const { return preemptable_count_; }
    // The job whose leaving makes a step, from 1.
    const Departure& departure(std::size_t step) const { return departures_[step - 1]; }
    // The step by which all jobs that end by then have left, and all that may be preempted.
    std::size_t step_at(std::time_t time) const;

    // Steps are worked out when first asked for, since most jobs fit long before the last. What
    // these two return is good until the next call of either.
    std::span<const NodeForecast> changes_at(std::size_t step, const Source& source);
    std::span<const NodeForecast> changes_until(std::size_t step, const Source& source);

private:
    std::vector<Departure> departures_;
    std::size_t preemptable_count_;
    std::vector<NodeForecast> changes_;
    std::vector<std::size_t> ends_;  // of each step's changes
};

}  // namespace espalier
