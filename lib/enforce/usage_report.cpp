// SPDX-License-Identifier: GPL-2.0-or-later
#include "enforce/usage_report.hpp"

namespace espalier::enforce {
namespace {

using namespace std::chrono_literals;

bool is_well_above(Bytes now, Bytes before) {
    constexpr Bytes noise = Bytes{4} << 20;
    return now > before + before / 10 + noise;
}

}  // namespace

// Together, the nodes of a job of any size send at most 50 figures a second.
UsageReport::UsageReport(Cgroup job, std::uint32_t nodes)
    : job_(std::move(job)), least_gap_(std::max<Clock::duration>(200ms, nodes * 20ms)) {}

Bytes UsageReport::read_peak() const {
    const auto peak = job_.peak();
    return peak ? *peak : job_.usage();
}

void UsageReport::sample() {
    gauge_.add({.peak = read_peak(), .held = job_.held(), .cache = job_.cache()});
    sampled_at_ = Clock::now();
}

bool UsageReport::attend() {
    const auto now = Clock::now();
    if (now < next_look_) return false;
    // The peak is cheap to read. For the rest the kernel adds up the counts of every CPU.
    const bool is_growing = read_peak() > gauge_.peak();
    if (is_growing || now >= sampled_at_ + 1s) sample();
    next_look_ = now + (is_growing || now < began_ + 1s ? 50ms : 250ms);
    return now >= sent_at_ + least_gap_ && (!sent_ || is_well_above(gauge_.need(), sent_->need()) ||
                                            is_well_above(gauge_.peak(), sent_->peak()));
}

NeedGauge& UsageReport::settle() {
    sample();
    sent_ = gauge_;
    sent_at_ = sampled_at_;
    return gauge_;
}

}  // namespace espalier::enforce
