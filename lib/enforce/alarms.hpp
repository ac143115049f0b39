// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <vector>

#include "base/descriptor.hpp"
#include "enforce/job_cgroup.hpp"
#include "enforce/patience.hpp"

namespace espalier::enforce {

// The kernel's events for a job's cgroup and its steps: eventfds on v1, and memory.events on v2.
// Not inotify, of which root may have fewer instances than a node has jobs.
class Alarms {
public:
    static Result<Alarms> open(const Cgroup& job);

    // A step that has ended meanwhile is passed over, and one that ends later is forgotten.
    void add_step(const StepCgroup& step);

    // v1 only: when usage crosses the level, either way. v2 has no such event. The kernel takes
    // some milliseconds for this call.
    Result<void> add_level(const Cgroup& group, Bytes level) const;

    // Readable when there may be news.
    int source() const { return all_.get(); }
    void limit(Patience& patience) const;

    struct News {
        bool pressure = false;  // usage is near a limit, which file cache alone brings about
        bool danger = false;    // the kernel has killed, or may be about to

        // The job, or the `whole` of steps, at whose own limit the kernel found nothing to free.
        std::vector<std::filesystem::path> exhausted = {};
    };

    // What has happened since the last call.
    News take();

private:
    struct Alarm {
        Cgroup group;
        Cgroup limited;
        Descriptor source;
        std::uint64_t events = 0;      // of danger, here or elsewhere
        std::uint64_t own_events = 0;  // at its own limit
        std::uint64_t pressures = 0;
        std::optional<Clock::time_point> muted_until = {};
    };

    Alarms(Alarm job, Descriptor all) : job_(std::move(job)), all_(std::move(all)) {}

    bool listen(const Descriptor& source, bool wanted) const;
    void take_v1(News& news);
    void take_v2(Alarm& alarm, News& news) const;

    Alarm job_;
    std::vector<Alarm> steps_;
    Descriptor all_;

    // v1 only.
    Descriptor levels_;
    Descriptor above_;
    std::uint64_t events_above_ = 0;
};

}  // namespace espalier::enforce
