// SPDX-License-Identifier: GPL-2.0-or-later
#include "controller/occupancy.hpp"

#include <algorithm>
#include <array>

#include "base/text.hpp"
#include "controller/job_spec.hpp"
#include "controller/slurm_job.hpp"
#include "slurm/controller/gpus.h"
#include "slurm/controller/job.h"

namespace espalier::controller {
namespace {

Side side_of(esp_job* handle, const Cluster& cluster) {
    const SlurmJob job(handle, cluster);
    return job.terms().side_while_running(traits_of(handle));
}

Ledger::Holding holding_of(const esp_job* job, const esp_holding& held) {
    Ledger::Holding holding{.node = NodeId{held.node}, .memory_mb = held.memory_mb, .cores = {}};
    for (std::uint32_t core = 0; core < held.node_cores; ++core) {
        if (esp_job_holds_core(job, &held, core)) holding.cores.push_back(core);
    }
    return holding;
}

}  // namespace

Occupancy::Occupancy(const Cluster& cluster) {
    std::vector<std::pair<esp_job*, Side>> borrowers;
    for (auto* job : all_jobs()) {
        if (!esp_job_holds_resources(job)) continue;
        const auto side = side_of(job, cluster);
        if (side.lenders.any()) {
            borrowers.emplace_back(job, side);
        } else {
            add(job, side, cluster);
        }
    }
    // Memory beyond the rest belongs to a job that could have borrowed it.
    std::stable_partition(borrowers.begin(), borrowers.end(), [&](const auto& each) {
        const SlurmJob job(each.first, cluster);
        return job.terms().lenders(whole_spec_of(each.first), each.second).none();
    });
    for (const auto& [job, side] : borrowers) add(job, side, cluster);
}

void Occupancy::add(esp_job* job, const Cluster& cluster) {
    add(job, side_of(job, cluster), cluster);
}

void Occupancy::add(esp_job* job, const Side& side, const Cluster& cluster) {
    if (!side.pool && !cluster.has_loans() && !cluster.has_gpu_shares()) return;
    const auto id = esp_job_id(job);
    remove(id);
    std::vector<esp_holding> held(esp_job_holdings(job, nullptr, 0));
    esp_job_holdings(job, held.data(), held.size());
    std::vector<Ledger::Holding> holdings;
    for (std::uint32_t host = 0; host < held.size(); ++host) {
        const auto* division = cluster.plan().division_of(NodeId{held[host].node});
        if (division == nullptr) continue;
        auto& holding = holdings.emplace_back(holding_of(job, held[host]));
        if (division->gpus.empty()) continue;
        std::array<esp_held_gpus, most_owning_gpus> types;
        GpuSet in_part = 0;
        for (const auto& gpus :
             std::span(types).first(esp_job_held_gpus(job, host, types.data(), types.size()))) {
            in_part |= gpus.in_part;
            holding.gpus |= gpus.whole | gpu_tenants_.likely_gpus(holding, lowercase(gpus.type),
                                                                  gpus.unnumbered, *division);
        }
        gpu_tenants_.add(id, side, holding, in_part, *division);
    }
    ledger_.charge(id, side, holdings, cluster.policy.pools, cluster.plan());
}

void Occupancy::remove(std::uint32_t job) {
    ledger_.release(job);
    gpu_tenants_.remove(job);
}

}  // namespace espalier::controller
