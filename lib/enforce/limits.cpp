// SPDX-License-Identifier: GPL-2.0-or-later
#include "enforce/limits.hpp"

namespace espalier::enforce {
namespace {

// One exhaustion may bring several kills, and the kernel may be slow to log before it kills.
constexpr std::chrono::seconds exhaustion_lasts{3};

}  // namespace

std::optional<Bytes> ceiling_of(const Cgroup& group) {
    const auto level = group.throttle_level();
    return level ? level : group.limit();
}

// From 1 % above the level the kernel lets a process grow by some 40 MB a second, and from 10 % by
// 0.3. A job that is allowed to swap stays closer.
bool is_throttled(const Cgroup& group) {
    const auto level = group.throttle_level();
    return level && group.usage() > *level + *level / 100 + group.cache();
}

void Exhaustions::note(const std::filesystem::path& group, Clock::time_point now) {
    std::erase_if(latest_, [&](const auto& each) { return now > each.second + exhaustion_lasts; });
    latest_[group] = now;
}

OomFact::Hit Exhaustions::cause_of_kill(const Cgroup& job, const StepCgroup& step,
                                        Clock::time_point now) const {
    const auto time_of = [&](const Cgroup& group) -> std::optional<Clock::time_point> {
        const auto found = latest_.find(group.name());
        if (found == latest_.end() || now > found->second + exhaustion_lasts) return std::nullopt;
        return found->second;
    };
    const auto of_job = time_of(job);
    const auto of_step = time_of(step.whole);
    if (!of_job && !of_step) return OomFact::Hit::node;
    return of_step > of_job ? OomFact::Hit::step : OomFact::Hit::job;
}

}  // namespace espalier::enforce
