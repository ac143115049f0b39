// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <algorithm>
#include <chrono>
#include <optional>

namespace espalier::enforce {

using Clock = std::chrono::steady_clock;

// How long a watcher may sleep: the least that any of its parts allows, or else for ever.
class Patience {
public:
    void at_most(Clock::duration time) {
        time = std::max(time, Clock::duration::zero());
        least_ = std::min(least_.value_or(time), time);
    }

    void until(std::optional<Clock::time_point> moment) {
        if (moment) at_most(*moment - Clock::now());
    }

    // For poll().
    int timeout_ms() const {
        if (!least_) return -1;
        return static_cast<int>(std::chrono::ceil<std::chrono::milliseconds>(*least_).count());
    }

private:
    std::optional<Clock::duration> least_;
};

}  // namespace espalier::enforce
