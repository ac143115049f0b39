// SPDX-License-Identifier: GPL-2.0-or-later
#include "enforce/alarms.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/eventfd.h>

#include <array>

namespace espalier::enforce {
namespace {

tl::unexpected<Error> no_events(const Cgroup& group) {
    const auto cause = last_error();
    return failure(
        fmt::format("the kernel gives no events for {} ({})", group.folder().native(), cause));
}

Descriptor open_in(const Cgroup& group, const char* file, int access) {
    return Descriptor(open((group.folder() / file).c_str(), access | O_CLOEXEC));
}

}  // namespace

Result<Alarms> Alarms::open(const Cgroup& job) {
    Alarms alarms(job.version(), job.version() == CgroupVersion::v1
                                     ? Descriptor(eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK))
                                     : open_in(job, "memory.events", O_RDONLY));
    if (!alarms.source_) return no_events(job);
    return alarms.add_oom(job).map([&] { return std::move(alarms); });
}

Result<void> Alarms::add_oom(const Cgroup& group) const {
    return subscribe(group, "memory.oom_control", "");
}

Result<void> Alarms::add_level(const Cgroup& group, Bytes level) const {
    return subscribe(group, "memory.usage_in_bytes", fmt::format(" {}", level));
}

Result<void> Alarms::subscribe(const Cgroup& group, const char* file,
                               std::string_view argument) const {
    if (version_ == CgroupVersion::v2) return {};
    const auto subject = open_in(group, file, O_RDONLY);
    const auto control = open_in(group, "cgroup.event_control", O_WRONLY);
    if (!subject || !control) return no_events(group);
    const auto line = fmt::format("{} {}{}", source_.get(), subject.get(), argument);
    if (write(control.get(), line.data(), line.size()) < 0) return no_events(group);
    return {};
}

pollfd Alarms::source() const {
    return {.fd = source_.get(),
            .events = static_cast<short>(version_ == CgroupVersion::v1 ? POLLIN : POLLPRI),
            .revents = 0};
}

Alarms::Event Alarms::take() {
    if (version_ == CgroupVersion::v1) {
        eventfd_t count = 0;
        return eventfd_read(source_.get(), &count) == 0 ? Event::danger : Event::none;
    }
    std::array<char, 1024> buffer{};
    const auto length = pread(source_.get(), buffer.data(), buffer.size(), 0);
    if (length < 0) {
        // The file of a cgroup that is gone would wake poll() for ever.
        source_ = Descriptor();
        return Event::none;
    }
    const std::string_view text(buffer.data(), length);
    const auto grew = [&](std::uint64_t& before, std::string_view one, std::string_view other) {
        const auto now =
            number_after(text, one).value_or(0) + number_after(text, other).value_or(0);
        return std::exchange(before, now) != now;
    };
    const bool pressure = grew(pressures_, "high ", "max ");
    if (grew(dangers_, "oom ", "oom_kill ")) return Event::danger;
    return pressure ? Event::pressure : Event::none;
}

}  // namespace espalier::enforce
