// SPDX-License-Identifier: GPL-2.0-or-later
#include "enforce/recipients.hpp"

#include <algorithm>
#include <array>
#include <map>
#include <set>

#include "base/launcher_names.hpp"

namespace espalier::enforce {
namespace {

// If these handle a signal, it is mostly to pass it on or to exit.
constexpr auto wrappers =
    std::to_array<std::string_view>({"sh", "bash", "dash", "ksh", "ksh93", "mksh", "zsh", "csh",
                                     "tcsh", "fish", "busybox", "timeout", "tini", "starter"});

std::string_view program_of(const Process& process) {
    return process.program.empty() ? process.name : process.program;
}

bool is_launcher(const Process& process) {
    return launcher_names::is_launcher(program_of(process));
}

// Without what follows a dot, as in bash.static.
bool is_wrapper(const Process& process) {
    const auto program = program_of(process);
    return std::ranges::count(wrappers, program.substr(0, program.find('.'))) > 0;
}

std::set<pid_t> ancestors(const std::vector<Process>& processes, auto is_chosen) {
    std::map<pid_t, pid_t> parents;
    for (const auto& process : processes) parents[process.pid] = process.parent;
    std::set<pid_t> found;
    for (const auto& process : processes) {
        if (!is_chosen(process)) continue;
        for (auto at = parents.find(process.parent);
             at != parents.end() && found.insert(at->first).second;) {
            at = parents.find(at->second);
        }
    }
    return found;
}

std::vector<Process> those(std::vector<Process> processes, auto is_chosen) {
    std::erase_if(processes, [&](const Process& each) { return !is_chosen(each); });
    return processes;
}

}  // namespace

std::vector<Process> recipients(std::vector<Process> processes, uid_t user, int signal) {
    const auto above_launchers = ancestors(processes, is_launcher);
    const auto is_candidate = [&](const Process& each) {
        return each.user == user && !is_launcher(each);
    };
    const auto handles = [&](const Process& each) {
        return is_candidate(each) && each.handles(signal);
    };
    const auto above_handlers = ancestors(processes, handles);
    const auto innermost = those(processes, [&](const Process& each) {
        return handles(each) && !(is_wrapper(each) && above_handlers.contains(each.pid));
    });
    const auto is_rank = [&](const Process& each) {
        return is_candidate(each) && !above_launchers.contains(each.pid);
    };
    if (auto ranks = those(innermost, is_rank); !ranks.empty()) return ranks;
    return innermost.empty() ? those(std::move(processes), is_rank) : innermost;
}

}  // namespace espalier::enforce
