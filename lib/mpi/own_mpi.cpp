// SPDX-License-Identifier: GPL-2.0-or-later
#include "mpi/own_mpi.hpp"

#include <algorithm>
#include <array>

#include "mpi/program_files.hpp"
#include "mpi/stack_environment.hpp"
#include "mpi/stacks.hpp"

namespace espalier {
namespace {

namespace fs = std::filesystem;

bool is_same(const fs::path& one, const fs::path& other) {
    std::error_code missing;
    return fs::equivalent(one, other, missing);
}

bool is_system_folder(const fs::path& folder) {
    return std::ranges::any_of(std::array{"/usr/bin", "/bin", "/usr/local/bin"},
                               [&](const char* system) { return is_same(folder, system); });
}

std::optional<MpiKind> kind_of(const fs::path& mpirun, const fs::path& plugin_dir) {
    // After `espalier mpi env`.
    if (const auto folder = mpirun.parent_path(); is_same(folder / "..", plugin_dir / "mpi")) {
        return kind_named(folder.filename().native());
    }
    std::error_code missing;
    const auto file = fs::canonical(mpirun, missing);
    const auto has_beside = [&](const char* name) {
        return !is_system_folder(file.parent_path()) &&
               fs::exists(file.parent_path() / name, missing);
    };
    if (has_beside("hydra_bstrap_proxy")) return MpiKind::intel;
    if (file.extension() == ".hydra" || file.extension() == ".mpich") return MpiKind::mpich;
    if (file.filename() == "orterun" || file.extension() == ".openmpi" || has_beside("ompi_info")) {
        return MpiKind::openmpi;
    }
    return has_beside("hydra_pmi_proxy") ? std::optional(MpiKind::mpich) : std::nullopt;
}

}  // namespace

std::optional<OwnMpi> find_own_mpi(const Environment& environment, const MpiStack& stack,
                                   const fs::path& plugin_dir) {
    const auto mpirun = find_program("mpirun", environment, openmpi_front_folder(plugin_dir));
    if (!mpirun || is_system_folder(mpirun->parent_path()) ||
        is_same(mpirun->parent_path(), command_folder(stack, plugin_dir))) {
        return std::nullopt;
    }
    return OwnMpi{.kind = kind_of(*mpirun, plugin_dir)};
}

}  // namespace espalier
