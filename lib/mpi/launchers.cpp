// SPDX-License-Identifier: GPL-2.0-or-later
#include "mpi/launchers.hpp"

#include <algorithm>
#include <array>
#include <map>

namespace espalier {
namespace {

constexpr std::size_t kernel_name_length = 15;

constexpr std::array<std::string_view, 2> openmpi_daemons{"orted", "prted"};
constexpr std::array<std::string_view, 2> hydra_daemons{"hydra_pmi_proxy", "hydra_bstrap_proxy"};
constexpr std::array<std::string_view, 10> commands{"mpirun", "mpiexec",     "orterun", "prterun",
                                                    "prte",   "prun",        "srun",    "ssh",
                                                    "rsh",    "espalier-rsh"};

bool is_launcher(std::string_view name) {
    // As in mpirun.openmpi and mpiexec.hydra.
    if (name.starts_with("mpirun.") || name.starts_with("mpiexec.")) return true;
    const auto is = [&](std::string_view known) {
        return known.substr(0, kernel_name_length) == name;
    };
    return std::ranges::any_of(openmpi_daemons, is) || std::ranges::any_of(hydra_daemons, is) ||
           std::ranges::any_of(commands, is);
}

using Children = std::multimap<pid_t, const Process*>;

// Takes them out, so that the walk ends even if ids were used again while the list was read.
std::vector<const Process*> take_children(Children& children, pid_t parent) {
    std::vector<const Process*> taken;
    while (const auto child = children.extract(parent)) taken.push_back(child.mapped());
    return taken;
}

}  // namespace

std::optional<MpiFamily> family_of_daemon(std::string_view command) {
    const auto name = command.substr(command.rfind('/') + 1);
    if (std::ranges::count(openmpi_daemons, name) > 0) return MpiFamily::openmpi;
    if (std::ranges::count(hydra_daemons, name) > 0) return MpiFamily::mpich;
    return std::nullopt;
}

std::vector<pid_t> programs_under(pid_t task, pid_t command, std::span<const Process> processes) {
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
