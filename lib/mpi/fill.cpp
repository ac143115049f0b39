// SPDX-License-Identifier: GPL-2.0-or-later
#include "mpi/fill.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/text.hpp"

namespace espalier {

Fill fill_nodes(std::span<const NodeCpus> nodes, unsigned cpus_per_task) {
    const auto tasks_on = [&](const NodeCpus& node) {
        return std::max(cpus_per_task > 0 ? node.cpus / cpus_per_task : node.cores, 1U);
    };
    const bool threads =
        std::ranges::any_of(nodes, [](const auto& node) { return node.cpus > node.cores; });

    Fill fill;
    fill.nodes = static_cast<unsigned>(nodes.size());
    fill.cpus_per_task = cpus_per_task == 0 && !threads ? 1 : cpus_per_task;
    for (auto run = nodes.begin(); run != nodes.end();) {
        const unsigned tasks = tasks_on(*run);
        const auto end = std::find_if(run, nodes.end(),
                                      [&](const auto& node) { return tasks_on(node) != tasks; });
        const auto length = static_cast<unsigned>(end - run);
        if (run != nodes.begin()) fill.tasks_per_node += ',';
        fill.tasks_per_node +=
            length > 1 ? fmt::format("{}(x{})", tasks, length) : std::to_string(tasks);
        fill.tasks += tasks * length;
        run = end;
    }
    return fill;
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
