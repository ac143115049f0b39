// SPDX-License-Identifier: GPL-2.0-or-later
#include "enforce/kernel_log.hpp"

#include <fcntl.h>

#include <array>

namespace espalier::enforce {
namespace {

constexpr std::string_view summary_mark = ";oom-kill:";
constexpr std::string_view victim_mark = ": Killed process ";

// The number after the last `key`: what comes before it includes the name that a process chose.
std::uint64_t last_number(std::string_view line, std::string_view key) {
    std::uint64_t number = 0;
    if (const auto at = line.rfind(key); at != line.npos) {
        std::from_chars(line.data() + at + key.size(), line.data() + line.size(), number);
    }
    return number;
}

// The first such field, since the process's name comes later in the line.
bool is_about(std::string_view summary, const std::filesystem::path& cgroup) {
    constexpr std::string_view key = ",task_memcg=";
    const auto at = summary.find(key);
    return at != summary.npos && summary.substr(at + key.size()).starts_with(cgroup.native() + "/");
}

}  // namespace

std::vector<Process> victims_in(std::string_view log, const std::filesystem::path& cgroup) {
    std::vector<Process> victims;
    pid_t ours = 0;
    for (const auto line : split(log, '\n')) {
        if (line.find(summary_mark) != line.npos) {
            ours = is_about(line, cgroup) ? static_cast<pid_t>(last_number(line, ",pid=")) : 0;
            continue;
        }
        const auto lead = std::string(victim_mark) + std::to_string(ours) + " (";
        const auto begin = line.find(lead);
        const auto end = line.rfind(") total-vm:");
        if (ours == 0 || begin == line.npos || end == line.npos || end < begin) continue;
        Bytes kilobytes = 0;
        for (const auto* key : {"anon-rss:", "file-rss:", "shmem-rss:"}) {
            kilobytes += last_number(line, key);
        }
        victims.push_back({.pid = ours,
                           .name = std::string(line.substr(0, end).substr(begin + lead.size())),
                           .resident = kilobytes << 10});
    }
    return victims;
}

KernelLog::KernelLog() : log_(open("/dev/kmsg", O_RDONLY | O_NONBLOCK | O_CLOEXEC)) {
    if (log_) lseek(log_.get(), 0, SEEK_END);
}

void KernelLog::catch_up() {
    constexpr std::size_t most_kept = std::size_t{64} << 10;
    std::array<char, 8192> buffer{};
    while (log_) {
        // Each read gives one entry; EPIPE tells of entries that were overwritten.
        const auto length = read(log_.get(), buffer.data(), buffer.size());
        if (length < 0 && errno == EPIPE) continue;
        if (length <= 0) break;
        const std::string_view entry(buffer.data(), length);
        if (entry.find(summary_mark) != entry.npos || entry.find(victim_mark) != entry.npos) {
            kept_ += entry;
        }
        if (kept_.size() > most_kept) kept_.erase(0, most_kept / 2);
    }
}

std::vector<Process> KernelLog::take_victims(const std::filesystem::path& cgroup) {
    catch_up();
    auto victims = victims_in(kept_, cgroup);
    if (!victims.empty()) kept_.clear();
    return victims;
}

}  // namespace espalier::enforce
