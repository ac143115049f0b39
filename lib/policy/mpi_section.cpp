// SPDX-License-Identifier: GPL-2.0-or-later
#include "policy/mpi_section.hpp"

#include "mpi/stacks.hpp"
#include "policy/names.hpp"
#include "policy/stack_section.hpp"

namespace espalier {
namespace {

using yaml::Value;

Result<void> read_default(const Value& section, const Site& site, MpiRules& rules) {
    bool named = false;
    const auto read_name = [&](const Value& value) {
        named = true;
        return value.parsed([&](std::string_view name) { return find_stack(rules, name); })
            .map([&](const MpiStack* stack) { rules.default_stack = stack ? stack->name : ""; });
    };
    auto done = section.read_section({
        {"stack", read_name},
        {"partitions",
         [&](const Value& value) {
             return yaml::store(rules.default_partitions, read_partition_list(value, site));
         }},
    });
    if (done && !named) return section.error("default names no stack; add stack: NAME");
    return done;
}

}  // namespace

Result<void> read_mpi(const Value& section, const Site& site, Policy& policy) {
    return section.read_section({
        {"stacks",
         [&](const Value& value) { return yaml::store(policy.mpi.stacks, read_stacks(value)); }},
        {"default", [&](const Value& value) { return read_default(value, site, policy.mpi); }},
    });
}

}  // namespace espalier
