// SPDX-License-Identifier: GPL-2.0-or-later
#include "mpi/stack_environment.hpp"

#include <fmt/format.h>

#include "base/text.hpp"
#include "mpi/fill.hpp"
#include "mpi/own_mpi.hpp"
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
    edits.push_back({Kind::prepend, "PATH", command_folder(stack, plugin_dir)});
    if (prefix == "/usr") return;
    edits.push_back({Kind::prepend, "LD_LIBRARY_PATH", prefix / "lib"});
    if (is_folder(prefix / "lib64")) {
        edits.push_back({Kind::prepend, "LD_LIBRARY_PATH", prefix / "lib64"});
    }
    if (stack.kind == MpiKind::intel) add_intel(prefix, edits);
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

// For any MPI, since the script may load another.
EnvironmentEdits launcher_environment(const fs::path& plugin_dir) {
    const auto launchers = plugin_dir / "mpi" / "launchers";
    // Open MPI does not start unless it finds one of these, and a container may hide the first.
    const auto agents = (launchers / "ssh").native() + " : ssh : rsh";
    return {
        // Hydra finds espalier-rsh as the ssh in PATH. Its variables for naming a launcher will not
        // do: it would give srun's arguments to the program that they name.
        {Kind::prepend, "PATH", launchers},
        // One is for Open MPI 4, the other for 5.
        {Kind::suggest, "OMPI_MCA_plm_rsh_agent", agents},
        {Kind::suggest, "PRTE_MCA_plm_ssh_agent", agents},
        // bash reads this after /etc/profile, which may have reset PATH.
        {Kind::cover, "BASH_ENV", plugin_dir / "mpi" / "bash-env.bash"},
    };
}

EnvironmentEdits job_environment(const MpiStack& stack, const fs::path& plugin_dir) {
    auto edits = shell_environment(stack, plugin_dir);
    edits.push_back({Kind::replace, stack_name_variable, stack.name});
    edits.push_back({Kind::suggest, pmi_variable, stack.pmi});
    if (stack.kind == MpiKind::openmpi) {
        edits.push_back({Kind::prepend, "PATH", openmpi_front_folder(plugin_dir)});
    }
    return edits;
}

void enter_without_stack(const fs::path& plugin_dir, Environment& environment) {
    apply_edits({{Kind::replace, stack_name_variable, std::string(no_stack)}}, environment);
    apply_edits(launcher_environment(plugin_dir), environment);
}

}  // namespace

// Tabs part the fields, since the policy lets no value have one.
std::string encode_stack(const JobStack& given) {
    const auto& stack = given.stack;
    auto text = fmt::format("name={}\tkind={}\tprefix={}\tpmi={}", stack.name, name_of(stack.kind),
                            stack.prefix, stack.pmi);
    if (given.is_default) text += "\tdefault=1";
    for (const auto& [name, value] : stack.env) text += fmt::format("\tenv.{}={}", name, value);
    return text;
}

std::optional<JobStack> decode_stack(std::string_view text) {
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
    return JobStack{.stack = stack, .is_default = fields.contains("default")};
}

fs::path command_folder(const MpiStack& stack, const fs::path& plugin_dir) {
    const fs::path prefix(stack.prefix);
    // /usr/bin must not come before the user's own folders, and its mpirun may be another MPI's.
    return prefix == "/usr" ? plugin_dir / "mpi" / name_of(stack.kind) : prefix / "bin";
}

fs::path openmpi_front_folder(const fs::path& plugin_dir) {
    return plugin_dir / "mpi" / "openmpi-front";
}

void set_shell_up(const MpiStack* stack, const fs::path& plugin_dir, Environment& environment) {
    const auto of_job = value_in(environment, stack_name_variable);
    if (stack != nullptr && of_job == stack->name) return;
    auto fill = was_edited(environment, "SLURM_NTASKS")
                    ? decode_fill(value_in(environment, fill_variable).value_or(""))
                    : std::nullopt;
    // They may be in tree order by now.
    if (const auto counts = value_in(environment, "SLURM_TASKS_PER_NODE"); fill && counts)
        fill->tasks_per_node = *counts;
    undo_edits(environment);
    if (stack != nullptr) apply_edits(shell_environment(*stack, plugin_dir), environment);
    // In a job it is now the user's own MPI, and the job keeps the rest.
    if (of_job) enter_without_stack(plugin_dir, environment);
    if (fill) apply_edits(fill_environment(*fill), environment);
}

void enter_stack(const JobStack& given, const fs::path& plugin_dir, Environment& environment) {
    if (environment.contains(own_mpi_variable) ||
        (given.is_default && find_own_mpi(environment, given.stack, plugin_dir))) {
        enter_without_stack(plugin_dir, environment);
        return;
    }
    // What `espalier mpi env` did to the shell from which the job came.
    undo_edits(environment);
    apply_edits(job_environment(given.stack, plugin_dir), environment);
    apply_edits(launcher_environment(plugin_dir), environment);
}

}  // namespace espalier
