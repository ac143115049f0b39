// SPDX-License-Identifier: GPL-2.0-or-later
#include "reserve/gpu_tenants.hpp"

#include <algorithm>

namespace espalier {
namespace {

bool has_cores_of(const GpuShare& gpu, const Ledger::Holding& holding) {
    return std::ranges::any_of(
        gpu.cores, [&](auto core) { return std::ranges::binary_search(holding.cores, core); });
}

void sum_up(GpuTenants::Node& node) {
    node.taken = node.intruded = 0;
    for (const auto& tenant : node.tenants) {
        node.taken |= tenant.gpus;
        node.intruded |= tenant.intrudes_on;
    }
}

}  // namespace

void GpuTenants::add(std::uint32_t job, const Side& side, const Ledger::Holding& holding,
                     GpuSet in_part, const Division& division) {
    Tenant tenant{.job = job,
                  .gpus = holding.gpus | in_part,
                  .cores = holding.cores,
                  .rest_memory_mb = holding.memory_mb};
    for (std::size_t number = 0; number < division.gpus.size(); ++number) {
        const auto& gpu = division.gpus[number];
        if (!has_gpu(holding.gpus, number)) {
            if (has_cores_of(gpu, holding)) tenant.intrudes_on |= GpuSet{1} << number;
        } else if (gpu.pool && side.gpu_pools[*gpu.pool]) {
            tenant.rest_memory_mb -= std::min(tenant.rest_memory_mb, gpu.memory_mb);
        }
    }
    by_node_.resize(std::max<std::size_t>(by_node_.size(), index_of(holding.node) + 1));
    nodes_by_job_[job].push_back(holding.node);
    auto& node = by_node_[index_of(holding.node)];
    node.tenants.push_back(std::move(tenant));
    sum_up(node);
}

void GpuTenants::remove(std::uint32_t job) {
    const auto entry = nodes_by_job_.extract(job);
    if (!entry) return;
    for (const auto id : entry.mapped()) {
        auto& node = by_node_[index_of(id)];
        std::erase_if(node.tenants, [&](const Tenant& tenant) { return tenant.job == job; });
        sum_up(node);
    }
}

GpuSet GpuTenants::likely_gpus(const Ledger::Holding& holding, std::string_view type,
                               std::size_t count, const Division& division) const {
    const auto taken = on(holding.node).taken | holding.gpus;
    GpuSet found = 0;
    for (const bool by_cores : {true, false}) {
        for (std::size_t number = 0; number < division.gpus.size() && count > 0; ++number) {
            const auto& gpu = division.gpus[number];
            if (has_gpu(taken | found, number) || (!type.empty() && gpu.type != type) ||
                (by_cores && !has_cores_of(gpu, holding))) {
                continue;
            }
            found |= GpuSet{1} << number;
            --count;
        }
    }
    return found;
}

}  // namespace espalier
