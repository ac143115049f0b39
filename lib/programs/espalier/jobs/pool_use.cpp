// SPDX-License-Identifier: GPL-2.0-or-later
#include "programs/espalier/jobs/pool_use.hpp"

namespace espalier::cli {
namespace {

void count_gpus(const Division& division, std::vector<GresCount> used,
                std::vector<PoolUse>& pools) {
    for (const auto& gpu : division.gpus) {
        const GresCount one{.kind = "gpu", .type = gpu.type};
        const bool is_used = count_of(used, one) > 0;
        take_away(used, {one});
        if (!gpu.pool) continue;
        auto& use = pools[*gpu.pool].gpus[{gpu.type, gpu.memory_mb}];
        ++use.count;
        use.used += is_used ? 1 : 0;
    }
}

}  // namespace

std::vector<PoolUse> use_of_pools(const Scene& scene) {
    std::vector<PoolUse> pools(scene.cluster->policy.pools.size());
    for (std::uint32_t number = 0; number < scene.load.nodes.size(); ++number) {
        const NodeId node{number};
        const auto* division = scene.cluster->plan().division_of(node);
        if (division == nullptr) continue;
        for (const auto& share : division->shares) {
            auto& pool = pools[share.pool];
            pool.nodes.push_back(node);
            pool.cpus += share.cores.size() * scene.threads_of(node);
            pool.used_cpus += scene.used_cpus_of(node, share);
            pool.memory_mb += share.memory_mb;
            pool.shares[{share.cores, share.memory_mb}].push_back(node);
            for (const auto& tenant : scene.load.tenants_of(node)) {
                const auto lent = scene.lent_cpus_of(tenant, share);
                pool.lent_cpus += lent;
                if (lent > 0) pool.borrowers.insert(tenant.job.id);
            }
        }
        count_gpus(*division, scene.load.nodes[number].used_gres, pools);
    }
    return pools;
}

}  // namespace espalier::cli
