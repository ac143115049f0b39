// SPDX-License-Identifier: GPL-2.0-or-later
#include "mpi/stack_environment.hpp"

#include <fmt/format.h>

#include "base/text.hpp"
#include "mpi/stacks.hpp"

namespace espalier {
namespace {

namespace fs = std::filesystem;
using Kind = EnvironmentEdit::Kind;

bool is_folder(const fs::path& path) {
    std::error_code ignored;
    return fs::is_directory(path, ignored);
}

// Intel's own installer keeps libfabric apart, in a place that depends on the release.
void add_intel(const fs::path& prefix, EnvironmentEdits& edits) {
    edits.push_back({Kind::suggest, "I_MPI_ROOT", prefix});
    for (const auto* folder : {"lib/release", "libfabric/lib", "opt/mpi/libfabric/lib"}) {
        if (!is_folder(prefix / folder)) continue;
        edits.push_back({Kind::prepend, "LD_LIBRARY_PATH", prefix / folder});
        if (const auto providers = prefix / folder / "prov"; is_folder(providers)) {
            edits.push_back({Kind::suggest, "FI_PROVIDER_PATH", providers});
        }
    }
}

void add_folders(const MpiStack& stack, const fs::path& plugin_dir, EnvironmentEdits& edits) {
    const fs::path prefix(stack.prefix);
    // /usr/bin must not come before the user's own folders, and its mpirun may be another MPI's.
    if (prefix == "/usr") {
        edits.push_back({Kind::prepend, "PATH", plugin_dir / "mpi" / name_of(stack.kind)});
        return;
    }
    edits.push_back({Kind::prepend, "PATH", prefix / "bin"});
    edits.push_back({Kind::prepend, "LD_LIBRARY_PATH", prefix / "lib"});
    if (is_folder(prefix / "lib64")) {
        edits.push_back({Kind::prepend, "LD_LIBRARY_PATH", prefix / "lib64"});
    }
    if (stack.kind == MpiKind::intel) add_intel(prefix, edits);
}

}  // namespace

// Tabs part the fields, since the policy lets no value have one.
std::string encode_stack(const MpiStack& stack) {
    auto text = fmt::format("name={}\tkind={}\tprefix={}\tpmi={}", stack.name, name_of(stack.kind),
                            stack.prefix, stack.pmi);
    for (const auto& [name, value] : stack.env) text += fmt::format("\tenv.{}={}", name, value);
    return text;
}

std::optional<MpiStack> decode_stack(std::string_view text) {
    constexpr std::string_view env = "env.";
    MpiStack stack;
    Environment fields;
    for (const auto field : split(text, '\t')) {
        const auto equals = field.find('=');
        if (equals == field.npos) return std::nullopt;
        const auto name = field.substr(0, equals);
        if (name.starts_with(env)) {
            stack.env.emplace(name.substr(env.size()), field.substr(equals + 1));
        } else {
            fields.emplace(name, field.substr(equals + 1));
        }
    }
    const auto kind = kind_named(fields["kind"]);
    stack.name = fields["name"];
    stack.prefix = fields["prefix"];
    stack.pmi = fields["pmi"];
    if (!kind || stack.prefix.empty() || stack.pmi.empty()) return std::nullopt;
    stack.kind = *kind;
    return stack;
}

EnvironmentEdits shell_environment(const MpiStack& stack, const fs::path& plugin_dir) {
    // The first suggestion holds, so the site's come before the kind's.
    EnvironmentEdits edits;
    for (const auto& [name, value] : stack.env) {
        const bool is_list = name == "PATH" || name == "LD_LIBRARY_PATH";
        if (is_list && value.empty()) continue;
        edits.push_back({is_list ? Kind::prepend : Kind::suggest, name, value});
    }
    add_folders(stack, plugin_dir, edits);
    return edits;
}

EnvironmentEdits job_environment(const MpiStack& stack, const fs::path& plugin_dir,
                                 unsigned cpus_per_task) {
    const auto launchers = plugin_dir / "mpi" / "launchers";
    auto edits = shell_environment(stack, plugin_dir);
    edits.push_back({Kind::replace, stack_name_variable, stack.name});
    edits.push_back({Kind::suggest, "SLURM_MPI_TYPE", stack.pmi});
    // Hydra finds espalier-rsh as the ssh in PATH. Its variables for naming a launcher will not do:
    // it would give srun's arguments to the program that they name.
    edits.push_back({Kind::prepend, "PATH", launchers});
    if (stack.kind != MpiKind::openmpi) return edits;

    // One of each pair is for Open MPI 4, the other for 5.
    edits.push_back({Kind::suggest, "OMPI_MCA_plm_rsh_agent", launchers / "ssh"});
    edits.push_back({Kind::suggest, "PRTE_MCA_plm_ssh_agent", launchers / "ssh"});
    if (cpus_per_task > 1) {
        // Its mpirun would bind each rank, with all its threads, to one core.
        edits.push_back({Kind::suggest, "OMPI_MCA_hwloc_base_binding_policy", "none"});
        edits.push_back({Kind::suggest, "PRTE_MCA_hwloc_default_binding_policy", "none"});
    }
    return edits;
}

bool is_launcher_daemon(std::string_view command) {
    const auto name = fs::path(command).filename();
    return name == "orted" || name == "prted" || name == "hydra_pmi_proxy" ||
           name == "hydra_bstrap_proxy";
}

}  // namespace espalier
