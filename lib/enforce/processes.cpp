// SPDX-License-Identifier: GPL-2.0-or-later
#include "enforce/processes.hpp"

#include <algorithm>
#include <functional>

namespace espalier::enforce {

std::vector<Process> read_processes(const std::vector<pid_t>& pids,
                                    const std::filesystem::path& proc) {
    constexpr std::string_view name_key = "Name:\t";
    std::vector<Process> processes;
    for (const auto pid : pids) {
        const auto status = kernel_text(proc / std::to_string(pid) / "status");
        const auto user = number_after(status, "Uid:");
        if (!user || !status.starts_with(name_key)) continue;
        Process process{.pid = pid,
                        .name = status.substr(0, status.find('\n')).substr(name_key.size()),
                        .resident = number_after(status, "VmRSS:").value_or(0) << 10,
                        .user = static_cast<uid_t>(*user),
                        .parent = static_cast<pid_t>(number_after(status, "PPid:").value_or(0)),
                        .is_stopped = word_after(status, "State:") == "T"};
        const auto mask = word_after(status, "SigCgt:");
        std::from_chars(mask.data(), mask.data() + mask.size(), process.caught_signals, 16);
        processes.push_back(std::move(process));
    }
    return processes;
}

std::vector<Process> read_programs(std::vector<Process> processes,
                                   const std::filesystem::path& proc) {
    constexpr std::string_view replaced_mark = " (deleted)";
    for (auto& process : processes) {
        std::error_code gone;
        auto& name = process.program;
        name = read_symlink(proc / std::to_string(process.pid) / "exe", gone).filename();
        if (name.ends_with(replaced_mark)) name.resize(name.size() - replaced_mark.size());
    }
    return processes;
}

std::vector<Process> largest(std::vector<Process> sightings, std::size_t count) {
    std::ranges::stable_sort(sightings, std::greater{}, &Process::resident);
    std::vector<Process> chosen;
    for (auto& process : sightings) {
        if (chosen.size() == count || process.resident == 0) break;
        if (std::ranges::count(chosen, process.pid, &Process::pid) > 0) continue;
        chosen.push_back(std::move(process));
    }
    return chosen;
}

bool runs_in_a_job(uid_t user, const std::filesystem::path& proc) {
    std::error_code failed;
    for (std::filesystem::directory_iterator at(proc, failed); at != end(at);
         at.increment(failed)) {
        if (is_digits(at->path().filename().native()) &&
            kernel_text(at->path() / "cgroup").find("/step_") != std::string::npos &&
            number_after(kernel_text(at->path() / "status"), "Uid:") == user) {
            return true;
        }
    }
    return static_cast<bool>(failed);
}

}  // namespace espalier::enforce
