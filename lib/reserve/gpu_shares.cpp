// SPDX-License-Identifier: GPL-2.0-or-later
#include "reserve/gpu_shares.hpp"

#include <algorithm>
#include <map>

#include "reserve/core_choice.hpp"

namespace espalier {
namespace {

// Neighbouring cores go to the same GPU, since they share the most caches.
void deal_from(CoreRange area, std::uint32_t total, std::span<GpuShare* const> gpus,
               std::uint32_t count, const Domain& machine, std::vector<bool>& free) {
    const auto cores = choose_cores(machine, free, total, {&area, 1});
    auto next = cores.begin();
    for (std::size_t at = 0; at < gpus.size(); ++at) {
        auto& own = gpus[at]->cores;
        const std::size_t left = cores.end() - next;
        const auto lacking = count - own.size();
        const auto part = own.empty() ? std::min(lacking, left / (gpus.size() - at)) : lacking;
        for (auto taken = std::min(part, left); taken > 0; --taken, ++next) {
            own.push_back(*next);
            free[*next] = false;
        }
        std::ranges::sort(own);
    }
}

}  // namespace

std::vector<GpuShare> gpus_of(const Machine& node, const Hardware* in_file) {
    const bool file_serves = in_file != nullptr && in_file->gpus.size() == node.gpus.size();
    std::vector<GpuShare> gpus;
    for (std::size_t at = 0; at < node.gpus.size(); ++at) {
        const auto socket = static_cast<std::uint32_t>(at * node.sockets / node.gpus.size());
        const CoreRange dealt{.first = socket * node.cores_per_socket,
                              .end = (socket + 1) * node.cores_per_socket};
        const auto& gpu = node.gpus[at];
        gpus.push_back({.type = gpu.type,
                        .near = gpu.near.size() > 0 ? gpu.near
                                : file_serves       ? in_file->gpus[at]
                                                    : dealt,
                        .slurm_knows_socket = gpu.near.size() > 0});
    }
    return gpus;
}

void deal_cores(std::span<GpuShare* const> gpus, std::uint32_t count, const Domain& machine,
                std::vector<bool> free) {
    std::map<CoreRange, std::vector<GpuShare*>> by_area;
    for (auto* gpu : gpus) by_area[gpu->near].push_back(gpu);
    for (const auto& [area, near] : by_area) {
        const std::size_t open =
            std::count(free.begin() + area.first, free.begin() + area.end, true);
        deal_from(area, std::min(open, count * near.size()), near, count, machine, free);
    }
    for (auto* gpu : gpus) {
        if (gpu->cores.size() < count)
            deal_from(gpu->near, count - gpu->cores.size(), {&gpu, 1}, count, machine, free);
    }
}

}  // namespace espalier
