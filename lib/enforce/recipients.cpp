// SPDX-License-Identifier: GPL-2.0-or-later
#include "enforce/recipients.hpp"

#include <algorithm>
#include <array>
#include <map>
#include <set>

namespace espalier::enforce {
namespace {

constexpr auto launchers = std::to_array<std::string_view>(
    {"srun", "espalier-rsh", "mpirun", "mpiexec", "orterun", "orted", "prterun", "prte", "prted",
     "prun", "hydra_pmi_proxy", "hydra_bstrap_proxy", "pmi_proxy"});

// If these handle a signal, it is mostly to pass it on or to exit.
constexpr auto wrappers =
    std::to_array<std::string_view>({"sh", "bash", "dash", "ksh", "ksh93", "mksh", "zsh", "csh",
                                     "tcsh", "fish", "busybox", "timeout", "tini", "starter"});

// Without what follows a dot, as in mpiexec.hydra.
bool runs_one_of(const Process& process, const auto& names) {
    const std::string_view program = process.program.empty() ? process.name : process.program;
    return std::ranges::count(names, program.substr(0, program.find('.'))) > 0;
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
    const auto is_launcher = [](const Process& each) { return runs_one_of(each, launchers); };
    const auto above_launchers = ancestors(processes, is_launcher);
    const auto is_candidate = [&](const Process& each) {
        return each.user == user && !is_launcher(each);
    };
    const auto handles = [&](const Process& each) {
        return is_candidate(each) && each.handles(signal);
    };
    const auto above_handlers = ancestors(processes, handles);
    const auto innermost = those(processes, [&](const Process& each) {
        return handles(each) && !(runs_one_of(each, wrappers) && above_handlers.contains(each.pid));
    });
    const auto is_rank = [&](const Process& each) {
        return is_candidate(each) && !above_launchers.contains(each.pid);
    };
    if (auto ranks = those(innermost, is_rank); !ranks.empty()) return ranks;
    return innermost.empty() ? those(std::move(processes), is_rank) : innermost;
}

}  // namespace espalier::enforce
