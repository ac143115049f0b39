// SPDX-License-Identifier: GPL-2.0-or-later
#include "mpi/stacks.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "base/suggest.hpp"
#include "base/text.hpp"

namespace espalier {
namespace {

constexpr std::size_t max_name_length = 64;

// In the order of MpiKind.
constexpr std::array<std::string_view, 3> kind_names{"openmpi", "mpich", "intel"};

// Slurm nests no parentheses, and reads what is outside them from left to right.
std::string grouped(std::string_view constraint) {
    const bool needs_group = constraint.find('|') != constraint.npos &&
                             constraint.find_first_of("([*") == constraint.npos;
    return needs_group ? fmt::format("({})", constraint) : std::string(constraint);
}

}  // namespace

std::string_view name_of(MpiKind kind) {
    return kind_names.at(static_cast<std::size_t>(kind));
}

std::optional<MpiKind> kind_named(std::string_view name) {
    const auto* const found = std::ranges::find(kind_names, name);
    if (found == kind_names.end()) return std::nullopt;
    return static_cast<MpiKind>(found - kind_names.begin());
}

std::string_view usual_pmi(MpiKind kind) {
    return kind == MpiKind::openmpi ? "pmix" : "pmi2";
}

Result<std::string> parse_stack_name(std::string_view text) {
    auto name = lowercase(text);
    if (name.empty() || name.size() > max_name_length ||
        name.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789-_.+/@") != name.npos) {
        return failure(fmt::format(
            "'{}' cannot name an MPI stack; use letters, digits and any of -_.+/@, {} at most",
            printable(text), max_name_length));
    }
    return name;
}

Result<const MpiStack*> find_stack(const MpiRules& rules, std::string_view name) {
    const auto wanted = lowercase(name);
    if (wanted == no_stack) return nullptr;
    std::vector<std::string> names;
    for (const auto& stack : rules.stacks) {
        if (stack.name == wanted || std::ranges::count(stack.aliases, wanted) > 0) return &stack;
        names.push_back(stack.name);
    }
    if (names.empty()) {
        return failure(fmt::format(
            "unknown MPI stack '{}'; this site defines none under mpi: in espalier.yaml",
            printable(name)));
    }
    names.emplace_back(no_stack);
    return failure(
        fmt::format("unknown MPI stack '{}'; {}", printable(name), suggest(wanted, names)));
}

const MpiStack* default_stack(const MpiRules& rules, std::string_view partition) {
    const auto& partitions = rules.default_partitions;
    if (rules.default_stack.empty() ||
        (!partitions.empty() && std::ranges::count(partitions, partition) == 0)) {
        return nullptr;
    }
    return find_stack(rules, rules.default_stack).value_or(nullptr);
}

Result<StackChoice> choose_stack(const MpiRules& rules, const StackWishes& wishes) {
    if (wishes.option) {
        const auto stack = find_stack(rules, *wishes.option);
        if (!stack) return failure("--mpi-stack: " + stack.error().message);
        return StackChoice{.stack = *stack, .opted_out = *stack == nullptr};
    }
    StackChoice choice;
    // At a site with no stacks, the file belongs to another tool.
    if (wishes.selector && !rules.stacks.empty()) {
        const auto stack = find_stack(rules, *wishes.selector);
        if (stack) return StackChoice{.stack = *stack, .opted_out = *stack == nullptr};
        choice.warning = "warning: ~/.mpi-selector is ignored: " + stack.error().message;
    }
    for (const auto& partition : wishes.partitions) {
        choice.stack = default_stack(rules, partition);
        if (choice.stack == nullptr) break;
    }
    return choice;
}

std::string join_constraints(std::string_view own, std::string_view stacks) {
    if (stacks.empty() || own == stacks) return std::string(own);
    if (own.empty()) return std::string(stacks);
    return grouped(own) + '&' + grouped(stacks);
}

}  // namespace espalier
