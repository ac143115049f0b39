// SPDX-License-Identifier: GPL-2.0-or-later
#include "schedule/node_gres.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "reserve/side.hpp"
#include "schedule/gres_counts.hpp"
#include "topology/idle_cluster.hpp"

namespace espalier {
namespace {

// The commas between brackets separate sockets, not entries.
std::vector<std::string_view> entries_of(std::string_view list) {
    std::vector<std::string_view> entries;
    while (!list.empty()) {
        const auto from = list.find('(') < list.find(',') ? list.find(')') : 0;
        entries.push_back(list.substr(0, list.find(',', from)));
        list.remove_prefix(std::min(entries.back().size() + 1, list.size()));
    }
    return entries;
}

std::vector<std::uint32_t> sockets_in(std::string_view entry, std::uint32_t count) {
    constexpr std::string_view opening = "(S:";
    const auto start = entry.find(opening);
    if (start == entry.npos) return {};
    entry.remove_prefix(start + opening.size());
    return numbers_in(entry.substr(0, entry.find(')')), count);
}

void add_gpus(Machine& node, const GresCount& gpus, std::span<const std::uint32_t> sockets) {
    // One more than can own cores is enough to tell that there are too many.
    const auto count = std::min<std::uint64_t>(gpus.count, most_owning_gpus + 1);
    for (std::uint64_t at = 0; at < count; ++at) {
        auto& gpu = node.gpus.emplace_back(Gpu{.type = gpus.type});
        if (sockets.empty()) continue;
        const auto first = at * sockets.size() / count;
        const auto last = std::max(first + 1, (at + 1) * sockets.size() / count) - 1;
        if (sockets[last] - sockets[first] + 1 == node.sockets) continue;
        gpu.near = {.first = sockets[first] * node.cores_per_socket,
                    .end = (sockets[last] + 1) * node.cores_per_socket};
    }
}

}  // namespace

std::vector<std::uint32_t> numbers_in(std::string_view ranges, std::uint32_t limit) {
    std::vector<std::uint32_t> numbers;
    for (const auto range : split(ranges, ',')) {
        const auto ends = split(range, '-');
        const auto last = parse_digits<std::uint32_t>(ends.back()).value_or(0);
        for (auto number = parse_digits<std::uint32_t>(ends.front()).value_or(limit);
             number <= last && number < limit; ++number) {
            numbers.push_back(number);
        }
    }
    return numbers;
}

void set_gres(Machine& node, std::string_view list) {
    node.gres = gres_kinds_in(list);
    std::ranges::copy_if(gres_names_in(list), std::back_inserter(node.gres),
                         [](const std::string& name) { return name.find(':') != name.npos; });
    node.gpus.clear();
    for (const auto entry : entries_of(list)) {
        for (const auto& gres : read_gres(entry)) {
            if (gres.kind == "gpu" && gres.is_consumed)
                add_gpus(node, gres, sockets_in(entry, node.sockets));
        }
    }
}

}  // namespace espalier
