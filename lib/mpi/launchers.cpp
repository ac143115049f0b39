// SPDX-License-Identifier: GPL-2.0-or-later
#include "mpi/launchers.hpp"

#include <algorithm>
#include <map>

#include "base/launcher_names.hpp"

namespace espalier {
namespace {

using launcher_names::is_launcher;

using Children = std::multimap<pid_t, const TaskProcess*>;

// Takes them out, so that the walk ends even if ids were used again while the list was read.
std::vector<const TaskProcess*> take_children(Children& children, pid_t parent) {
    std::vector<const TaskProcess*> taken;
    while (const auto child = children.extract(parent)) taken.push_back(child.mapped());
    return taken;
}

}  // namespace

std::optional<MpiFamily> family_of_daemon(std::string_view command) {
    const auto name = command.substr(command.rfind('/') + 1);
    if (std::ranges::count(launcher_names::openmpi_daemons, name) > 0) return MpiFamily::openmpi;
    if (std::ranges::count(launcher_names::hydra_daemons, name) > 0) return MpiFamily::mpich;
    return std::nullopt;
}

std::vector<pid_t> programs_under(pid_t task, pid_t command,
                                  std::span<const TaskProcess> processes) {
    Children children;
    for (const auto& process : processes) children.emplace(process.parent, &process);
    std::vector<pid_t> programs;
    for (const auto* top : take_children(children, task)) {
        bool launches = false;
        for (std::vector waiting{top}; !waiting.empty();) {
            const auto* process = waiting.back();
            waiting.pop_back();
            const bool starts_ranks = is_launcher(process->name);
            launches = launches || starts_ranks;
            for (const auto* child : take_children(children, process->id)) {
                if (starts_ranks && !is_launcher(child->name)) {
                    programs.push_back(child->id);
                } else {
                    waiting.push_back(child);
                }
            }
        }
        if (!launches && top->id == command) programs.push_back(command);
    }
    std::ranges::sort(programs);
    return programs;
}

}  // namespace espalier
