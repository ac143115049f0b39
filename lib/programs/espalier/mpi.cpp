// SPDX-License-Identifier: GPL-2.0-or-later
#include "programs/espalier/mpi.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <unistd.h>
#include <cstdlib>

#include "base/files.hpp"
#include "mpi/selector.hpp"
#include "mpi/stack_environment.hpp"
#include "mpi/stacks.hpp"
#include "programs/espalier/check/plugin_files.hpp"
#include "programs/espalier/report.hpp"
#include "programs/espalier/site_policy.hpp"
#include "programs/espalier/terminal.hpp"

namespace espalier::cli {
namespace {

Result<std::filesystem::path> selector_path() {
    const char* home = std::getenv("HOME");
    if (home == nullptr || *home == 0)
        return failure("HOME is not set; set it to your home folder");
    return std::filesystem::path(home) / selector_file;
}

// The user's own, else the site's default in any partition. Null for none.
const MpiStack* usual_stack(const MpiRules& rules) {
    const auto own = selector_path().and_then(read_selector);
    if (!own) complain("warning: ignoring " + own.error().message);
    const auto choice = choose_stack(
        rules, {{},
                own.value_or(std::nullopt),
                {rules.default_partitions.empty() ? "" : rules.default_partitions.front()}});
    if (choice && !choice->warning.empty()) complain(choice->warning);
    return choice ? choice->stack : nullptr;
}

Result<Status> list(const Call& call) {
    return load_site_policy().map([&](const Policy& policy) {
        const auto& rules = policy.mpi;
        const auto* usual = usual_stack(rules);
        List stacks;
        for (const auto& stack : rules.stacks) {
            const std::string kind(name_of(stack.kind));
            const bool is_default = stack.name == rules.default_stack;
            stacks.emplace_back(Fields{{"name", stack.name},
                                       {"kind", kind},
                                       {"prefix", stack.prefix},
                                       {"pmi", stack.pmi},
                                       {"aliases", stack.aliases},
                                       {"constraint", stack.constraint},
                                       {"default", is_default},
                                       {"selected", &stack == usual}});
            if (call.json()) continue;
            auto line = fmt::format("{} {:<16} {:<8} {}", &stack == usual ? '*' : ' ', stack.name,
                                    kind, stack.prefix);
            if (!stack.aliases.empty())
                line += fmt::format("; also called {}", fmt::join(stack.aliases, ", "));
            if (!stack.constraint.empty()) line += "; on nodes with " + stack.constraint;
            fmt::print("{}{}\n", escaped(line), is_default ? "; the site's default" : "");
        }
        if (call.json()) print_json(Fields{{"stacks", stacks}});
        if (!call.json() && stacks.empty()) fmt::print("This site defines no MPI stacks.\n");
        return Status::ok;
    });
}

Result<Status> use(const Call& call) {
    const auto policy = load_site_policy();
    const auto stack = policy.and_then(
        [&](const Policy& site) { return find_stack(site.mpi, call.values.at("NAME")); });
    if (!stack) return tl::unexpected(stack.error());
    const auto name = *stack ? (*stack)->name : std::string(no_stack);
    return selector_path()
        .and_then([&](const auto& path) { return replace_file(path, name + "\n"); })
        .map([&] {
            if (call.json()) {
                print_json(Fields{{"selected", name}});
            } else {
                fmt::print("Your jobs get the MPI stack {} unless they give --mpi-stack.\n", name);
            }
            return Status::ok;
        });
}

std::string quoted_for_shell(std::string_view text) {
    std::string result = "'";
    for (const char c : text) result += c == '\'' ? std::string("'\\''") : std::string(1, c);
    return result + "'";
}

Result<Status> env(const Call& call) {
    const auto policy = load_site_policy();
    const auto name = call.value("NAME");
    const auto stack = policy.and_then([&](const Policy& site) -> Result<const MpiStack*> {
        return name ? find_stack(site.mpi, *name) : usual_stack(site.mpi);
    });
    if (!stack) return tl::unexpected(stack.error());
    if (!*stack && !name)
        return failure("you have no usual MPI stack; name one of 'espalier mpi list'");
    const auto before = read_environment(environ);
    auto after = before;
    set_shell_up(*stack, own_plugin_folder(), after);
    Fields changes;
    std::string lines;
    for (const auto& entry : before) {
        if (after.contains(entry.first)) continue;
        changes.push_back({entry.first, {}});
        lines += fmt::format("unset {}\n", quoted_for_shell(entry.first));
    }
    for (const auto& [variable, value] : after) {
        if (value_in(before, variable) == value) continue;
        changes.push_back({variable, value});
        lines += fmt::format("export {}={}\n", variable, quoted_for_shell(value));
    }
    if (call.json()) print_json(Fields{{"environment", changes}});
    if (!call.json()) fmt::print("{}", lines);
    return Status::ok;
}

}  // namespace

Command mpi_command() {
    return {.name = "mpi",
            .summary = "List the site's MPI stacks, choose one, or set a shell up for one",
            .examples = {{"mpi list", "A star marks the one that your jobs get"}},
            .subcommands = {
                {.name = "list",
                 .summary = "List the stacks",
                 .examples = {{"mpi list", "A star marks the one that your jobs get"}},
                 .options = {json_option()},
                 .run = list},
                {.name = "use",
                 .summary = "Make a stack the default of your jobs, in ~/.mpi-selector",
                 .examples = {{"mpi use mpich", "'none' opts out of the site's default"}},
                 .options = {json_option()},
                 .positionals = {{"NAME", "A stack, or none"}},
                 .run = use},
                {.name = "env",
                 .summary = "Print shell lines that put a stack's mpicc first in PATH",
                 .examples = {{"mpi env mpich", "Use it as: eval \"$(espalier mpi env mpich)\""}},
                 .options = {json_option()},
                 .positionals = {{"NAME", "A stack, or none to undo it (default: your usual one)",
                                  false}},
                 .run = env}}};
}

}  // namespace espalier::cli
