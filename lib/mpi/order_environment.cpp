// SPDX-License-Identifier: GPL-2.0-or-later
#include "mpi/order_environment.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

namespace espalier {
namespace {

// salloc adds _HET_GROUP_N to the names in a heterogeneous job, so only their start is known.
constexpr std::string_view order_prefix = "SLURM_ESPALIER_ORDER_";

// Before the name of a list, for the value that Slurm gave it. The traces of apply_edits will not
// do: these must be undone apart from a stack's.
constexpr std::string_view slurms_prefix = "ESPALIER_SLURMS_";

bool is_order(const Environment::value_type& entry) {
    return entry.first.starts_with(order_prefix);
}

// The lists that have to change, with their new values. None if they are not about these nodes, as
// after a job has shrunk or in a step on some of them.
Environment reordered_lists(const Environment& environment, const NodeNames& listed,
                            const NodeOrder& order) {
    const auto positions = positions_by_order(listed, order.names);
    const auto name_at = [&](std::size_t position) -> auto& {
        return listed[position];
    };
    if (listed == order.names || !std::ranges::equal(positions, order.names, {}, name_at))
        return {};
    Environment lists;
    for (const char* name : {"SLURM_TASKS_PER_NODE", "SLURM_JOB_CPUS_PER_NODE"}) {
        const auto counts = parse_counts(value_in(environment, name).value_or(""), listed.size());
        if (!counts) return {};
        NodeCounts moved;
        for (const auto position : positions) moved.push_back((*counts)[position]);
        if (moved != *counts) lists.emplace(name, format_counts(moved));
    }
    if (!lists.empty()) lists.emplace("SLURM_JOB_NODELIST", order.hostlist);
    lists.emplace(launcher_list_variable, order.hostlist);
    return lists;
}

}  // namespace

std::string order_variable(unsigned component) {
    return fmt::format("{}{}", order_prefix, component);
}

bool has_order(const Environment& environment) {
    return std::ranges::any_of(environment, is_order);
}

std::optional<NodeOrder> order_with(const std::string& node, const Environment& environment,
                                    const ExpandHostlist& expand) {
    for (const auto& entry : environment) {
        if (!is_order(entry)) continue;
        NodeOrder order{.hostlist = entry.second, .names = expand(entry.second)};
        if (std::ranges::count(order.names, node) > 0) return order;
    }
    return std::nullopt;
}

void give_order_to_shell(Environment& environment, const ExpandHostlist& expand) {
    const auto first = environment.lower_bound(order_variable(0));
    if (first == environment.end() || !first->first.starts_with(order_variable(0)) ||
        first->second.empty()) {
        return;
    }
    const NodeOrder order{.hostlist = first->second, .names = expand(first->second)};
    const auto listed = expand(value_in(environment, launcher_list_variable).value_or(""));
    environment[nodes_variable] = order.hostlist;
    for (const auto& [name, value] : reordered_lists(environment, listed, order)) {
        const auto list = environment.find(name);
        if (list == environment.end()) continue;
        environment[fmt::format("{}{}", slurms_prefix, name)] = std::exchange(list->second, value);
    }
}

void give_order_to_task(Environment& environment, const ExpandHostlist& expand) {
    const auto node = value_in(environment, "SLURMD_NODENAME").value_or("");
    const auto order = order_with(node, environment, expand);
    if (!order) {
        // They may be those of another component, on which srun was called.
        for (const char* name : {nodes_variable, node_rank_variable}) environment.erase(name);
        return;
    }
    environment[nodes_variable] = order->hostlist;
    environment[node_rank_variable] =
        std::to_string(std::ranges::find(order->names, node) - order->names.begin());
}

void restore_slurms_lists(Environment& environment) {
    const auto lists = take_prefixed(environment, slurms_prefix);
    if (value_in(environment, launcher_list_variable) != value_in(environment, nodes_variable))
        return;
    for (const auto& [name, value] : lists) {
        if (environment.contains(name)) environment[name] = value;
    }
}

void forget_order(Environment& environment) {
    restore_slurms_lists(environment);
    std::erase_if(environment, is_order);
    for (const char* name : {nodes_variable, node_rank_variable}) environment.erase(name);
}

}  // namespace espalier
