// SPDX-License-Identifier: GPL-2.0-or-later
#include "controller/caches.hpp"

#include <array>
#include <utility>

#include "controller/slurm_job.hpp"
#include "slurm/controller/job.h"

namespace espalier::controller {
namespace {

struct Caches {
    std::optional<Ledger> ledger;
    std::optional<ClosedJobs> closed;
    AllowedNodesCache allowed_nodes;
    Groundwork groundwork;
};

// Never destroyed: slurmctld may call exit() while other threads are at work.
Caches& caches() {
    alignas(Caches) static std::array<std::byte, sizeof(Caches)> room;
    static auto* const instance = new (room.data()) Caches;
    return *instance;
}

std::vector<Ledger::Holding> holdings_of(const esp_job* handle) {
    std::vector<esp_holding> held(esp_job_holdings(handle, nullptr, 0));
    esp_job_holdings(handle, held.data(), held.size());
    std::vector<Ledger::Holding> holdings;
    for (const auto& each : held) {
        auto& cores = holdings
                          .emplace_back(Ledger::Holding{
                              .node = NodeId{each.node}, .memory_mb = each.memory_mb, .cores = {}})
                          .cores;
        for (std::uint32_t core = 0; core < each.node_cores; ++core) {
            if (esp_job_holds_core(handle, &each, core)) cores.push_back(core);
        }
    }
    return holdings;
}

void charge(Ledger& ledger, esp_job* handle, const Cluster& cluster) {
    const auto pool = SlurmJob(handle, cluster).membership().value_or(std::nullopt);
    if (pool)
        ledger.charge(esp_job_id(handle), *pool, cluster.policy.pools[*pool].confine,
                      holdings_of(handle), cluster.plan());
}

void add_if_closed(ClosedJobs& closed, esp_job* handle, const Cluster& cluster) {
    const SlurmJob job(handle, cluster);
    if (!job.record().closed) return;
    closed.all.insert(esp_job_id(handle));
    const bool has_all_cores = job.record().exclusive || job.has_whole_nodes();
    if (job.record().core_spec || !has_all_cores) closed.with_idle_cores.insert(esp_job_id(handle));
}

}  // namespace

const Ledger& pool_ledger(const Cluster& cluster) {
    auto& kept = caches().ledger;
    if (kept) return *kept;
    Ledger ledger;
    for (auto* handle : all_jobs()) {
        if (esp_job_holds_resources(handle)) charge(ledger, handle, cluster);
    }
    return kept.emplace(std::move(ledger));
}

const ClosedJobs& closed_jobs(const Cluster& cluster) {
    auto& kept = caches().closed;
    if (kept) return *kept;
    ClosedJobs closed;
    for (auto* handle : all_jobs()) {
        if (esp_job_holds_resources(handle)) add_if_closed(closed, handle, cluster);
    }
    return kept.emplace(std::move(closed));
}

Groundwork& groundwork_for(const esp_job_test* test) {
    caches().groundwork.begin(test);
    return caches().groundwork;
}

void drop_groundwork() noexcept {
    caches().groundwork = {};
}

void cache_start(esp_job* handle, const Cluster& cluster) {
    drop_groundwork();
    // Taken out first, so that a failure leaves no cache rather than a wrong one.
    auto ledger = std::exchange(caches().ledger, std::nullopt);
    auto closed = std::exchange(caches().closed, std::nullopt);
    if (ledger) charge(*ledger, handle, cluster);
    if (closed) add_if_closed(*closed, handle, cluster);
    caches().closed = std::move(closed);
    caches().ledger = std::move(ledger);
}

void cache_end(const esp_job* handle) {
    drop_groundwork();
    if (auto& ledger = caches().ledger) ledger->release(esp_job_id(handle));
    if (auto& closed = caches().closed) {
        closed->all.erase(esp_job_id(handle));
        closed->with_idle_cores.erase(esp_job_id(handle));
    }
}

AllowedNodes allowed_nodes(const Terms& terms) {
    return caches().allowed_nodes.of(terms.cluster(), terms.record());
}

void clear_caches() noexcept {
    caches() = {};
}

}  // namespace espalier::controller
