// SPDX-License-Identifier: GPL-2.0-or-later
#include "schedule/prediction/gpu_room.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace espalier {
namespace {

using Gpus = std::vector<const GpuShare*>;

void add(Amounts& sum, const GpuShare& gpu) {
    sum.cores += gpu.cores.size();
    sum.memory_mb += gpu.memory_mb;
}

Gpus take(Gpus& idle, std::string_view type, std::uint64_t count) {
    Gpus taken;
    std::erase_if(idle, [&](const GpuShare* gpu) {
        if (taken.size() == count || (!type.empty() && gpu->type != type)) return false;
        taken.push_back(gpu);
        return true;
    });
    return taken;
}

Gpus take(Gpus& idle, const std::vector<GresCount>& list) {
    Gpus taken;
    for (const auto& gres : list) {
        if (gres.kind == "gpu")
            std::ranges::copy(take(idle, gres.type, gres.count), std::back_inserter(taken));
    }
    return taken;
}

bool is_kept_from(const GpuShare& gpu, const Restriction& restriction) {
    return gpu.pool && !restriction.side.lenders[*gpu.pool] &&
           !(restriction.side.all_cores && restriction.pools[*gpu.pool].yields);
}

void count_tenants(NodeId node, const Load& load, const Restriction& restriction, Gpus& idle,
                   GpuRoom& room) {
    auto unattributed = load.nodes[index_of(node)].used_gres;
    for (const auto& [job, holding] : load.tenants_of(node)) {
        const auto found = job.gres.find(node);
        if (found == job.gres.end()) continue;
        take_away(unattributed, found->second);
        Amounts owned;
        for (const auto* gpu : take(idle, found->second)) {
            if (is_kept_from(*gpu, restriction))
                add(job.gpu_pools[gpu->pool.value_or(0)] ? owned : room.kept, *gpu);
        }
        if (holding.cores.size() <= owned.cores) room.within_their_shares.push_back(&job);
        room.kept.cores += owned.cores - std::min<std::size_t>(owned.cores, holding.cores.size());
        const auto used_mb = std::min(owned.memory_mb, holding.memory_mb);
        room.used_memory_mb += used_mb;
        room.kept.memory_mb += owned.memory_mb - used_mb;
    }
    take(idle, unattributed);
}

}  // namespace

GpuRoom gpu_room_on(NodeId node, const Division& division, const Restriction& restriction,
                    const Load* load) {
    GpuRoom room;
    Gpus idle;
    for (const auto& gpu : division.gpus) idle.push_back(&gpu);
    if (load != nullptr && !idle.empty()) count_tenants(node, *load, restriction, idle, room);
    std::ranges::stable_sort(idle, std::greater{}, [](auto* gpu) { return gpu->cores.size(); });
    for (const auto& wish : restriction.gpus.wishes) {
        for (const auto* gpu : take(idle, wish.type, wish.most)) {
            if (gpu->pool && restriction.side.gpu_pools[*gpu->pool]) {
                add(room.own, *gpu);
            } else if (is_kept_from(*gpu, restriction)) {
                add(room.kept, *gpu);
            }
        }
    }
    for (const auto* gpu : idle) {
        if (is_kept_from(*gpu, restriction)) add(room.kept, *gpu);
    }
    return room;
}

std::string describe_gpu_shares(std::span<const Division* const> divisions,
                                const Restriction& restriction) {
    const auto& wishes = restriction.gpus.wishes;
    for (const auto* division : divisions) {
        for (const auto& gpu : division->gpus) {
            const bool is_of_its_type =
                wishes.empty() || wishes[0].type.empty() || wishes[0].type == gpu.type;
            if (!is_kept_from(gpu, restriction) || !is_of_its_type) continue;
            return fmt::format("pool {} keeps {} core{}{} for each GPU",
                               restriction.pools[gpu.pool.value_or(0)].name, gpu.cores.size(),
                               gpu.cores.size() == 1 ? "" : "s",
                               gpu.memory_mb > 0 ? fmt::format(" and {} MB", gpu.memory_mb) : "");
        }
    }
    return "";
}

}  // namespace espalier
