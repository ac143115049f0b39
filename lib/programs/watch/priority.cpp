// SPDX-License-Identifier: GPL-2.0-or-later
#include "programs/watch/priority.hpp"

#include <sched.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <cstdint>

namespace espalier::enforce {
namespace {

constexpr int least_nice = -20;

// What sched_setattr(2) takes. glibc declares it only from 2.41.
struct SchedulingAttributes {
    std::uint32_t size = sizeof(SchedulingAttributes);
    std::uint32_t policy = SCHED_OTHER;
    std::uint64_t flags = 0;
    std::int32_t nice = 0;
    std::uint32_t priority = 0;
    std::uint64_t slice_ns = 0;
    std::uint64_t deadline_ns = 0;
    std::uint64_t period_ns = 0;
};

}  // namespace

void run_early() {
    setpriority(PRIO_PROCESS, 0, least_nice);
}

void run_at_once() {
    const sched_param lowest{.sched_priority = 1};
    if (sched_setscheduler(0, SCHED_FIFO | SCHED_RESET_ON_FORK, &lowest) == 0) return;
    // A cgroup may have no real time to give. From Linux 6.12 a task with a shorter slice than the
    // running one's still takes the core when it wakes.
    const SchedulingAttributes brief{.nice = least_nice, .slice_ns = 500'000};
    syscall(SYS_sched_setattr, 0, &brief, 0);
}

}  // namespace espalier::enforce
