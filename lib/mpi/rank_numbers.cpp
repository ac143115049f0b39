// SPDX-License-Identifier: GPL-2.0-or-later
#include "mpi/rank_numbers.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>
#include <unordered_map>

#include "mpi/environment.hpp"

namespace espalier {
namespace {

// PMI2_MAX_VALLEN, less the end of the text.
constexpr std::size_t max_pmi2_value = 1023;

// Slurm's PMI plugins write "(vector,(NODE,NODES,TASKS),...)", with an entry for each run of nodes
// that follow each other in both orders and have as many tasks.
std::size_t length_of_mapping(std::span<const std::size_t> positions,
                              std::span<const unsigned> tasks) {
    const auto ends_run = [&](std::size_t node, std::size_t next) {
        return next != node + 1 || tasks[next] != tasks[node];
    };
    std::size_t length = std::string_view("(vector)").size();
    for (auto run = positions.begin(); run != positions.end();) {
        auto end = std::adjacent_find(run, positions.end(), ends_run);
        if (end != positions.end()) ++end;
        length += fmt::formatted_size(",({},{},{})", *run, end - run, tasks[*run]);
        run = end;
    }
    return length;
}

}  // namespace

std::vector<std::size_t> positions_by_order(const NodeNames& nodes, const NodeNames& order) {
    std::unordered_map<std::string_view, std::size_t> places;
    for (std::size_t at = 0; at < order.size(); ++at) places.emplace(order[at], at);
    std::vector<std::size_t> keys;
    keys.reserve(nodes.size());
    for (const auto& node : nodes) keys.push_back(places.emplace(node, order.size()).first->second);
    std::vector<std::size_t> positions(nodes.size());
    std::iota(positions.begin(), positions.end(), 0);
    std::ranges::stable_sort(positions, {}, [&](std::size_t at) { return keys[at]; });
    return positions;
}

Result<RankNumbers> number_ranks(const NodeNames& nodes, std::span<const unsigned> tasks,
                                 const NodeNames& order, std::string_view pmi) {
    const auto positions = positions_by_order(nodes, order);
    RankNumbers numbers{.first_ranks = NodeCounts(nodes.size())};
    unsigned next = 0;
    for (std::size_t at = 0; at < positions.size(); ++at) {
        const auto node = positions[at];
        numbers.first_ranks[node] = next;
        next += tasks[node];
        if (tasks[node] != tasks[at]) numbers.keeps_groups = false;
    }
    const auto length = length_of_mapping(positions, tasks);
    if (pmi == "pmi2" && !numbers.keeps_groups && length > max_pmi2_value) {
        return failure(
            "--mpi=pmi2 cannot describe so many nodes with unlike numbers of tasks; give each as "
            "many, or use mpirun");
    }
    if (pmi.starts_with("pmix") && length > max_variable_length)
        return failure("--mpi=pmix cannot describe so many nodes out of turn; use mpirun");
    return numbers;
}

}  // namespace espalier
