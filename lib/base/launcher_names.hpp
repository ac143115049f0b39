// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <algorithm>
#include <array>
#include <string_view>

// The programs that stand between a job's script and its ranks. A signal that is meant for the
// ranks would end most of them.

namespace espalier::launcher_names {

inline constexpr auto openmpi_daemons = std::to_array<std::string_view>({"orted", "prted"});
inline constexpr auto hydra_daemons =
    std::to_array<std::string_view>({"hydra_pmi_proxy", "hydra_bstrap_proxy", "pmi_proxy"});
inline constexpr auto commands =
    std::to_array<std::string_view>({"mpirun", "mpiexec", "orterun", "prterun", "prte", "prun",
                                     "srun", "ssh", "rsh", "espalier-rsh"});

// `name` is that of a program's file, whole or as the kernel shortens it.
inline bool is_launcher(std::string_view name) {
    constexpr std::size_t kernel_name_length = 15;
    // As in mpirun.openmpi and mpiexec.hydra.
    if (name.starts_with("mpirun.") || name.starts_with("mpiexec.")) return true;
    const auto is = [&](std::string_view known) {
        return known == name || known.substr(0, kernel_name_length) == name;
    };
    return std::ranges::any_of(openmpi_daemons, is) || std::ranges::any_of(hydra_daemons, is) ||
           std::ranges::any_of(commands, is);
}

}  // namespace espalier::launcher_names
