// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include "enforce/job_cgroup.hpp"
#include "enforce/need_gauge.hpp"
#include "enforce/patience.hpp"

namespace espalier::enforce {

// When to take the samples of --mem-report, and when to send their result.
class UsageReport {
public:
    UsageReport(Cgroup job, std::uint32_t nodes);

    void limit(Patience& patience) const { patience.until(next_look_); }

    // True if the figures are due. The controller takes none for a job that has ended, whether by a
    // kill on another node, its time limit or scancel; so they are sent as they grow.
    bool attend();

    // Takes a sample now, for figures that are about to be sent.
    NeedGauge& settle();

private:
    Bytes read_peak() const;
    void sample();

    Cgroup job_;
    NeedGauge gauge_;
    Clock::duration least_gap_;
    Clock::time_point began_ = Clock::now();
    Clock::time_point next_look_ = began_;
    Clock::time_point sampled_at_ = began_;
    Clock::time_point sent_at_ = began_;
    std::optional<NeedGauge> sent_;
};

}  // namespace espalier::enforce
