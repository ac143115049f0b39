// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <poll.h>

#include "base/descriptor.hpp"
#include "enforce/job_cgroup.hpp"

namespace espalier::enforce {

// The kernel's events for a job's cgroup: an eventfd on v1, and memory.events on v2. Not inotify,
// of which root may have fewer instances than a node has jobs.
class Alarms {
public:
    static Result<Alarms> open(const Cgroup& job);

    // v1 only, where a job does not hear of a step that meets its own limit.
    Result<void> add_oom(const Cgroup& group) const;

    // v1 only: when usage crosses the level, either way. v2 has no such event.
    Result<void> add_level(const Cgroup& group, Bytes level) const;

    pollfd source() const;

    // `pressure`: usage is at the limit, which file cache alone brings about many times a second.
    // `danger`: the kernel may be about to kill.
    enum class Event { none, pressure, danger };

    // What has happened since the last call.
    Event take();

private:
    Alarms(CgroupVersion version, Descriptor source)
        : version_(version), source_(std::move(source)) {}

    Result<void> subscribe(const Cgroup& group, const char* file, std::string_view argument) const;

    CgroupVersion version_;
    Descriptor source_;
    std::uint64_t pressures_ = 0;
    std::uint64_t dangers_ = 0;
};

}  // namespace espalier::enforce
