// SPDX-License-Identifier: GPL-2.0-or-later
#include "mpi/fill.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include "base/text.hpp"

namespace espalier {

NodeCounts tasks_that_fill(std::span<const NodeCpus> nodes, unsigned cpus_per_task) {
    NodeCounts tasks;
    for (const auto& node : nodes)
        tasks.push_back(std::max(cpus_per_task > 0 ? node.cpus / cpus_per_task : node.cores, 1U));
    return tasks;
}

Fill fill_nodes(std::span<const NodeCpus> nodes, unsigned cpus_per_task) {
    const auto tasks = tasks_that_fill(nodes, cpus_per_task);
    const bool threads =
        std::ranges::any_of(nodes, [](const auto& node) { return node.cpus > node.cores; });
    return {.tasks = std::reduce(tasks.begin(), tasks.end()),
            .nodes = static_cast<unsigned>(nodes.size()),
            .cpus_per_task = cpus_per_task == 0 && !threads ? 1 : cpus_per_task,
            .tasks_per_node = format_counts(tasks)};
}

std::string encode_fill(const Fill& fill) {
    return fmt::format("{}:{}:{}:{}", fill.tasks, fill.nodes, fill.cpus_per_task,
                       fill.tasks_per_node);
}

std::optional<Fill> decode_fill(std::string_view text) {
    // A later release may add fields.
    const auto fields = split(text, ':');
    if (fields.size() < 4) return std::nullopt;
    const auto tasks = parse_digits<unsigned>(fields[0]);
    const auto nodes = parse_digits<unsigned>(fields[1]);
    const auto cpus_per_task = parse_digits<unsigned>(fields[2]);
    if (!tasks || !nodes || !cpus_per_task) return std::nullopt;
    return Fill{.tasks = *tasks,
                .nodes = *nodes,
                .cpus_per_task = *cpus_per_task,
                .tasks_per_node = std::string(fields[3])};
}

EnvironmentEdits fill_environment(const Fill& fill) {
    constexpr auto replace = EnvironmentEdit::Kind::replace;
    return {{replace, "SLURM_NTASKS", std::to_string(fill.tasks)},
            {replace, "SLURM_NPROCS", std::to_string(fill.tasks)},
            {replace, "SLURM_TASKS_PER_NODE", fill.tasks_per_node}};
}

}  // namespace espalier
