// SPDX-License-Identifier: GPL-2.0-or-later
#include "controller/caches.hpp"

#include <array>
#include <utility>

#include "controller/current_cluster.hpp"
#include "controller/slurm_job.hpp"
#include "controller/waiting_members.hpp"
#include "slurm/controller/job.h"

namespace espalier::controller {
namespace {

struct Caches {
    std::uint64_t generation = 0;  // of the cluster
    std::optional<Occupancy> occupancy;
    // Jobs that it lacks. Slurm tells of a start before it has booked the job's GPUs.
    std::set<std::uint32_t> started;
    std::optional<WaitingMembers> waiting;
    std::optional<ClosedJobs> closed;
    AllowedNodesCache allowed_nodes;
    Groundwork groundwork;
};

// Never destroyed: slurmctld may call exit() while other threads are at work.
Caches& caches() {
    alignas(Caches) static std::array<std::byte, sizeof(Caches)> room;
    static auto* const instance = new (room.data()) Caches;
    // A submission may replace the cluster, and has not the locks to clear these.
    if (const auto current = cluster_generation(); instance->generation != current) {
        *instance = {};
        instance->generation = current;
    }
    return *instance;
}

void add_if_closed(ClosedJobs& closed, esp_job* handle, const Cluster& cluster) {
    const SlurmJob job(handle, cluster);
    if (!job.record().closed) return;
    closed.all.insert(esp_job_id(handle));
    const bool has_all_cores = job.record().exclusive || job.has_whole_nodes();
    if (job.record().core_spec || !has_all_cores) closed.with_idle_cores.insert(esp_job_id(handle));
}

}  // namespace

const Occupancy& occupancy(const Cluster& cluster) {
    auto& kept = caches().occupancy;
    const auto started = std::exchange(caches().started, {});
    if (!kept) return kept.emplace(cluster);
    if (started.empty()) return *kept;
    // Taken out first, so that a failure leaves no cache rather than a wrong one.
    auto held = std::move(*kept);
    kept.reset();
    for (const auto id : started) {
        auto* const handle = esp_job_with_id(id);
        if (handle != nullptr && esp_job_holds_resources(handle)) held.add(handle, cluster);
    }
    return kept.emplace(std::move(held));
}

const WantedShares& wanted_shares(const Cluster& cluster) {
    auto& kept = caches().waiting;
    if (kept && kept->second == std::time(nullptr)) return kept->wanted;
    return kept.emplace(find_waiting_members(cluster)).wanted;
}

void cache_test_of_member(std::uint32_t job) noexcept {
    auto& kept = caches().waiting;
    if (kept && !kept->jobs.contains(job)) kept.reset();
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
    esp_forget_idle_gpus(handle);
    // Taken out first, so that a failure leaves no cache rather than a wrong one.
    auto held = std::exchange(caches().occupancy, std::nullopt);
    auto closed = std::exchange(caches().closed, std::nullopt);
    if (held) caches().started.insert(esp_job_id(handle));
    if (closed) add_if_closed(*closed, handle, cluster);
    caches().closed = std::move(closed);
    caches().occupancy = std::move(held);
    if (auto& waiting = caches().waiting; waiting && waiting->jobs.contains(esp_job_id(handle)))
        waiting.reset();
}

void cache_end(const esp_job* handle) {
    drop_groundwork();
    esp_forget_idle_gpus(handle);
    caches().started.erase(esp_job_id(handle));
    if (auto& held = caches().occupancy) held->remove(esp_job_id(handle));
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
    esp_forget_idle_gpus(nullptr);
}

}  // namespace espalier::controller
