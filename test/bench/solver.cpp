// SPDX-License-Identifier: GPL-2.0-or-later
// The solver alone, for the same jobs on clusters of three sizes.

#include "topology/solver.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <ctime>
#include <random>

using namespace espalier;

namespace {

// Fan-outs from the nodes of a leaf upwards.
Fabric tree(const std::vector<std::uint32_t>& fanouts) {
    std::uint32_t count = 1;
    for (const auto fanout : fanouts) count *= fanout;
    std::vector<SwitchSpec> specs;
    std::size_t next_child = 0;
    for (std::size_t level = 0; level < fanouts.size(); ++level) {
        count /= fanouts[level];
        for (std::uint32_t at = 0; at < count; ++at) {
            auto& spec = specs.emplace_back();
            for (std::uint32_t child = 0; child < fanouts[level]; ++child) {
                if (level > 0) spec.children.push_back(next_child++);
                if (level == 0) spec.nodes.push_back(NodeId{at * fanouts[0] + child});
            }
        }
    }
    return Fabric::build(specs).value();
}

std::vector<Candidate> partly_busy(const Fabric& fabric, bool idle_only, bool has_idle_gpus) {
    std::mt19937 draw(1);
    std::vector<Candidate> nodes;
    for (const auto& leaf : fabric.switches()) {
        if (leaf.level > 1) break;
        const bool is_for_gpus = has_idle_gpus && (&leaf - fabric.switches().data()) % 4 == 0;
        const auto load = 10 + draw() % 80;
        for (const auto id : leaf.nodes) {
            const auto cores = std::array{8U, 12U, 16U, 24U}.at(draw() % 4);
            const std::uint32_t busy = draw() % 100 < load ? 1 + draw() % (2 * cores) : 0;
            if (busy >= cores || (idle_only && busy > 0)) continue;
            nodes.push_back({.node = id,
                             .cpus = cores - busy,
                             .gpus = 4 - busy * 4 / cores,
                             .cores = cores,
                             .free_cpus = cores - busy,
                             .idle = busy == 0,
                             .idle_gpus = is_for_gpus ? 4 - busy * 4 / cores : 0});
        }
    }
    return nodes;
}

double median_ms(const Fabric& fabric, const Request& request, bool has_idle_gpus) {
    const auto nodes = partly_busy(fabric, request.exclusive, has_idle_gpus);
    std::vector<double> times;
    for (int run = 0; run < 21; ++run) {
        const auto began = std::clock();
        if (!place(fabric, nodes, request)) return -1;
        times.push_back(1000.0 * static_cast<double>(std::clock() - began) / CLOCKS_PER_SEC);
    }
    std::ranges::sort(times);
    return times[times.size() / 2];
}

}  // namespace

int main() try {
    const std::array fabrics{tree({16, 4, 4, 4}), tree({20, 8, 8, 8}), tree({20, 8, 16, 16})};
    const std::vector<std::pair<const char*, Request>> jobs{
        {"-n1", {.cpus = 1}},
        {"-n48", {.cpus = 48}},
        {"-n256", {.cpus = 256}},
        {"-n600", {.cpus = 600}},
        {"-n2000", {.cpus = 2000}},
        {"-n8000", {.cpus = 8000}},
        {"-N64 --exclusive", {.min_nodes = 64, .max_nodes = 64, .exclusive = true}},
        {"-N400 --exclusive", {.min_nodes = 400, .max_nodes = 400, .exclusive = true}},
        {"-G64", {.max_nodes = 64, .cpus = 1, .gpus = 64}},
        {"-N32 -n640", {.min_nodes = 32, .max_nodes = 32, .cpus = 640}}};
    fmt::print(
        "| job | 1,024 nodes, ms | 10,240 | 40,960 | 10,240 against 1,024 | with idle GPUs on a "
        "quarter of the leaves |\n");
    fmt::print("|---|---|---|---|---|---|\n");
    for (const auto& [name, request] : jobs) {
        std::vector<double> times;
        times.reserve(fabrics.size());
        for (const auto& fabric : fabrics) times.push_back(median_ms(fabric, request, false));
        fmt::print("| `{}` | {:.2f} | {:.2f} | {:.2f} | {:.1f} | {:.2f} |\n", name, times[0],
                   times[1], times[2], times[1] / times[0],
                   median_ms(fabrics[1], request, true) / times[1]);
    }
} catch (const std::exception& error) {
    std::fputs(error.what(), stderr);
    return 1;
}
