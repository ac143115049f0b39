// SPDX-License-Identifier: GPL-2.0-or-later
#include "schedule/history/node_size.hpp"

#include <algorithm>
#include <queue>

namespace espalier {

std::optional<std::uint32_t> node_size_in(const History& history, std::size_t node_count) {
    constexpr std::uint64_t largest_node = UINT16_MAX;
    struct Leaving {
        std::time_t end;
        NodeId node;
        std::uint32_t cpus;
        auto operator<=>(const Leaving&) const = default;
    };
    std::priority_queue<Leaving, std::vector<Leaving>, std::greater<>> running;
    std::vector<std::time_t> busy_until(node_count);
    std::vector<std::uint64_t> used(node_count);  // by jobs on one node, whose share is certain
    std::uint64_t size = 1;
    bool was_shared = false;
    for (const auto& job : history.jobs) {
        if (job.cpus == 0 || job.seconds() == 0) continue;
        const auto nodes = history.nodes_of(job);
        for (const auto node : nodes) {
            auto& until = busy_until[index_of(node)];
            was_shared |= job.start < until;
            until = std::max(until, job.end);
        }
        size = std::max<std::uint64_t>(size, (job.cpus - 1) / job.node_count + 1);
        if (nodes.size() != 1) continue;
        for (; !running.empty() && running.top().end <= job.start; running.pop())
            used[index_of(running.top().node)] -= running.top().cpus;
        running.push({.end = job.end, .node = nodes[0], .cpus = job.cpus});
        size = std::max(size, used[index_of(nodes[0])] += job.cpus);
    }
    if (!was_shared) return std::nullopt;
    return std::min(size, largest_node);
}

}  // namespace espalier
