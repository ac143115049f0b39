// SPDX-License-Identifier: GPL-2.0-or-later
#include "enforce/alarms.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/epoll.h>
#include <sys/eventfd.h>

#include <array>

namespace espalier::enforce {
namespace {

using namespace std::chrono_literals;

// On v2 each reclaim of file cache is an event, in the same file as a kill. So that file is left
// alone for a while. A kill is still heard at once, in the file of the victim's step or of the job,
// unless both are at their limits.
constexpr auto muted_for = 2s;

tl::unexpected<Error> no_events(const Cgroup& group) {
    const auto cause = last_error();
    return failure(
        fmt::format("the kernel gives no events for {} ({})", group.folder().native(), cause));
}

Descriptor open_in(const Cgroup& group, const char* file, int access) {
    return Descriptor(open((group.folder() / file).c_str(), access | O_CLOEXEC));
}

Descriptor new_counter() {
    return Descriptor(eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK));
}

std::uint64_t take_count(const Descriptor& counter) {
    eventfd_t count = 0;
    return eventfd_read(counter.get(), &count) == 0 ? count : 0;
}

bool subscribe(const Descriptor& counter, const Cgroup& group, const char* file,
               std::string_view argument) {
    const auto subject = open_in(group, file, O_RDONLY);
    const auto control = open_in(group, "cgroup.event_control", O_WRONLY);
    const auto line = fmt::format("{} {}{}", counter.get(), subject.get(), argument);
    return subject && control && write(control.get(), line.data(), line.size()) >= 0;
}

Descriptor events_of(const Cgroup& group) {
    if (group.version() == CgroupVersion::v2) return open_in(group, "memory.events", O_RDONLY);
    auto counter = new_counter();
    return subscribe(counter, group, "memory.oom_control", "") ? std::move(counter) : Descriptor();
}

bool exists(const Cgroup& group) {
    return access(group.folder().c_str(), F_OK) == 0;
}

}  // namespace

Result<Alarms> Alarms::open(const Cgroup& job) {
    Alarms alarms({.group = job, .limited = job, .source = events_of(job)},
                  Descriptor(epoll_create1(EPOLL_CLOEXEC)));
    if (!alarms.listen(alarms.job_.source, true)) return no_events(job);
    if (job.version() == CgroupVersion::v2) return alarms;
    alarms.levels_ = new_counter();
    alarms.above_ = events_of(job.parent());
    if (!alarms.listen(alarms.levels_, true) || !alarms.listen(alarms.above_, true)) {
        return no_events(job.parent());
    }
    return alarms;
}

void Alarms::add_step(const StepCgroup& step) {
    Alarm alarm{.group = step.whole, .limited = step.limited, .source = events_of(step.whole)};
    if (step.whole.version() == CgroupVersion::v1) alarm.events = job_.events;
    if (listen(alarm.source, true)) steps_.push_back(std::move(alarm));
}

Result<void> Alarms::add_level(const Cgroup& group, Bytes level) const {
    if (group.version() == CgroupVersion::v2 ||
        subscribe(levels_, group, "memory.usage_in_bytes", fmt::format(" {}", level))) {
        return {};
    }
    return no_events(group);
}

bool Alarms::listen(const Descriptor& source, bool wanted) const {
    epoll_event event{.events = job_.group.version() == CgroupVersion::v1 ? EPOLLIN : EPOLLPRI,
                      .data = {}};
    return source &&
           epoll_ctl(all_.get(), wanted ? EPOLL_CTL_ADD : EPOLL_CTL_DEL, source.get(), &event) == 0;
}

void Alarms::limit(Patience& patience) const {
    patience.until(job_.muted_until);
    for (const auto& step : steps_) patience.until(step.muted_until);
}

Alarms::News Alarms::take() {
    News news;
    if (job_.group.version() == CgroupVersion::v1) {
        take_v1(news);
    } else {
        for (auto& step : steps_) take_v2(step, news);
        take_v2(job_, news);
    }
    std::erase_if(steps_, [](const Alarm& step) { return !step.source; });
    return news;
}

// v1 signals the cgroup that is out of memory and then all below it. So a cgroup's own events are
// those that it has had more than its parent, and reading from the bottom up never finds too many.
void Alarms::take_v1(News& news) {
    const auto count = [&](Alarm& alarm) {
        const auto fresh = take_count(alarm.source);
        if (fresh == 0) return;
        // The removal of a cgroup is signalled too.
        if (!exists(alarm.group)) {
            alarm.source = Descriptor();
            return;
        }
        alarm.events += fresh;
        news.danger = true;
    };
    const auto compare = [&](Alarm& alarm, std::uint64_t parent_events) {
        if (alarm.events <= parent_events + alarm.own_events) return;
        alarm.own_events = alarm.events - parent_events;
        news.exhausted.push_back(alarm.group.name());
    };
    for (auto& step : steps_) count(step);
    count(job_);
    events_above_ += take_count(above_);
    for (auto& step : steps_) compare(step, job_.events);
    compare(job_, events_above_);
    news.pressure = take_count(levels_) > 0;
}

void Alarms::take_v2(Alarm& alarm, News& news) const {
    std::array<char, 1024> buffer{};
    const auto length = pread(alarm.source.get(), buffer.data(), buffer.size(), 0);
    if (length < 0) {
        // The file of a cgroup that is gone would wake poll() for ever.
        alarm.source = Descriptor();
        alarm.muted_until.reset();
        return;
    }
    const std::string_view text(buffer.data(), length);
    const auto grew = [&](std::uint64_t& before, std::string_view one, std::string_view other) {
        const auto now =
            number_after(text, one).value_or(0) + number_after(text, other).value_or(0);
        return std::exchange(before, now) != now;
    };
    if (grew(alarm.events, "oom ", "oom_kill ")) {
        news.danger = true;
        const auto local = kernel_text(alarm.limited.folder() / "memory.events.local");
        const auto own = number_after(local, "oom ").value_or(alarm.own_events);
        if (std::exchange(alarm.own_events, own) != own) {
            news.exhausted.push_back(alarm.group.name());
        }
    }
    const auto now = Clock::now();
    if (grew(alarm.pressures, "high ", "max ")) {
        news.pressure = true;
        if (!alarm.muted_until) listen(alarm.source, false);
        alarm.muted_until = now + muted_for;
    } else if (alarm.muted_until && now >= *alarm.muted_until) {
        listen(alarm.source, true);
        alarm.muted_until.reset();
    }
}

}  // namespace espalier::enforce
