// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <optional>
#include <string_view>

#include "base/error.hpp"
#include "mpi/rules.hpp"

// Which stack a job gets.

namespace espalier {

// The name with which a user opts out.
inline constexpr std::string_view no_stack = "none";

std::string_view name_of(MpiKind kind);
std::optional<MpiKind> kind_named(std::string_view name);

// For srun --mpi, unless the site names another.
std::string_view usual_pmi(MpiKind kind);

// Returns it in lower case.
Result<std::string> parse_stack_name(std::string_view text);

// By name or alias, in any letter case; null for no_stack. The error lists the stacks.
Result<const MpiStack*> find_stack(const MpiRules& rules, std::string_view name);

// Null if the partition has none.
const MpiStack* default_stack(const MpiRules& rules, std::string_view partition);

struct StackWishes {
    std::optional<std::string> option;    // --mpi-stack
    std::optional<std::string> selector;  // the name in ~/.mpi-selector
    std::vector<std::string> partitions;  // those in which the job may start
};

struct StackChoice {
    const MpiStack* stack = nullptr;
    bool opted_out = false;
    std::string warning = {};
};

// The option, else the selector, else the default if all the partitions have it.
Result<StackChoice> choose_stack(const MpiRules& rules, const StackWishes& wishes);

// A --constraint that asks for the job's own features and the stack's.
std::string join_constraints(std::string_view own, std::string_view stacks);

}  // namespace espalier
