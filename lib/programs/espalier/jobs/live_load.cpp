// SPDX-License-Identifier: GPL-2.0-or-later
#include "programs/espalier/jobs/live_load.hpp"

#include "programs/espalier/inventory.hpp"
#include "programs/espalier/jobs/job.hpp"
#include "schedule/node_gres.hpp"
#include "schedule/prediction/licences.hpp"
#include "slurm/client/api.h"

namespace espalier::cli {
namespace {

std::vector<Ledger::Holding> holdings_of(const Job& job) {
    std::vector<Ledger::Holding> holdings;
    for (const auto node : nodes_from_indices(job.node_inx)) {
        holdings.push_back({.node = node,
                            .memory_mb = esp_memory_on_nth_node(job.job_resrcs, holdings.size()),
                            .cores = {}});
    }
    // A job that waits for its turn keeps its cores; `scontrol suspend` takes them, and its
    // priority.
    if ((job.job_state & JOB_STATE_BASE) == JOB_SUSPENDED && job.priority == 0) return holdings;
    const auto add = [](void* context, std::uint32_t position, std::uint32_t core) {
        auto& all = *static_cast<std::vector<Ledger::Holding>*>(context);
        if (position < all.size()) all[position].cores.push_back(core);
    };
    esp_each_held_core(job.job_resrcs, add, &holdings);
    return holdings;
}

RunningJob running_job_of(const Job& job, const Cluster& cluster) {
    RunningJob running{.id = id_of(job),
                       .partition = text_of(job.partition),
                       .end = job.time_limit == INFINITE ? 0 : job.end_time,
                       .licences = read_licences(text_of(job.licenses)),
                       .holdings = holdings_of(job)};
    const auto details = std::min<std::size_t>(job.gres_detail_cnt, running.holdings.size());
    for (std::size_t at = 0; at < details; ++at)
        running.gres[running.holdings[at].node] = read_gres(text_of(job.gres_detail_str[at]));
    running.company = company_in(cluster.partition(running.partition), job.shared == JOB_SHARED_OK);
    running.bars_other_partitions =
        cluster.partition(running.partition).jobs_per_core > 1 &&
        (running.company == Company::shares_cores || esp_any_job_closes_shared_nodes());
    if (!cluster.policy.pools.empty()) {
        const auto plain = plain_job_of(job, cluster);
        const auto side =
            Terms(cluster, plain.record, running.partition).side_while_running(plain.spec);
        running.pool = side.pool;
        running.gpu_pools = side.gpu_pools;
        running.lenders = side.lenders;
    }
    return running;
}

Reservation reservation_of(const reserve_info_t& info, const Inventory& inventory) {
    const auto has = [&](std::uint64_t flags) { return (info.flags & flags) != 0; };
    Reservation reservation{.name = text_of(info.name),
                            .start = info.start_time,
                            .end = info.end_time,
                            .lets_jobs_out = has(RESERVE_FLAG_FLEX | RESERVE_FLAG_ANY_NODES),
                            .outlasts = has(RESERVE_FLAG_FLEX),
                            .overlaps = has(RESERVE_FLAG_MAINT | RESERVE_FLAG_OVERLAP)};
    for (const auto node : nodes_from_indices(info.node_inx)) reservation.cores[node];
    for (const auto& part : std::span(info.core_spec, info.core_spec_cnt)) {
        for (const auto node : inventory.known_nodes_in(text_of(part.node_name)))
            reservation.cores[node] = numbers_in(text_of(part.core_id));
    }
    return reservation;
}

// Under PrivateData=reservations a node still shows that it is in one.
void add_hidden_reservation(const ClusterReport& report, Load& load) {
    Reservation hidden{.start = load.now, .end = load.now + 1};
    for (std::uint32_t at = 0; at < report.nodes->record_count; ++at) {
        const bool is_known = std::ranges::any_of(load.reservations, [&](const Reservation& each) {
            return each.start <= load.now && each.cores.contains(NodeId{at});
        });
        if ((report.nodes->node_array[at].node_state & NODE_STATE_RES) != 0 && !is_known)
            hidden.cores[NodeId{at}];
    }
    if (!hidden.cores.empty()) load.reservations.push_back(std::move(hidden));
}

Result<void> add_licences(Load& load) {
    license_info_msg_t* answer = nullptr;
    if (slurm_load_licenses(0, &answer, SHOW_ALL) != SLURM_SUCCESS)
        return slurm_failure("list the licences");
    const std::shared_ptr<license_info_msg_t> owner(answer, slurm_free_license_info_msg);
    for (const auto& each : std::span(answer->lic_array, answer->num_lic)) {
        // What is used outside the cluster counts in `available` alone.
        load.licences[text_of(each.name)] = {
            .total = each.total,
            .used = std::max(each.in_use, each.total - std::min(each.total, each.available)),
            .reserved = each.reserved};
    }
    return {};
}

}  // namespace

Result<JobList> add_running_jobs(Scene& scene) {
    return load_jobs().map([&](JobList jobs) {
        for (const auto& job : std::span(jobs->job_array, jobs->record_count)) {
            if (holds_nodes(job)) scene.load.attribute(running_job_of(job, *scene.cluster));
        }
        return jobs;
    });
}

Result<void> add_reservations(Scene& scene) {
    reserve_info_msg_t* answer = nullptr;
    if (slurm_load_reservations(0, &answer) != SLURM_SUCCESS)
        return slurm_failure("list the reservations");
    const std::shared_ptr<reserve_info_msg_t> owner(answer, slurm_free_reservation_info_msg);
    // One that began while the nodes were being listed is in force.
    scene.load.now = std::time(nullptr);
    for (const auto& each : std::span(answer->reservation_array, answer->record_count))
        scene.load.reservations.push_back(reservation_of(each, scene.cluster->inventory()));
    if (scene.report && scene.report->hides_from_caller(PRIVATE_DATA_RESERVATIONS))
        add_hidden_reservation(*scene.report, scene.load);
    return {};
}

Result<JobList> add_all_load(Scene& scene) {
    return add_reservations(scene).and_then([&] { return add_licences(scene.load); }).and_then([&] {
        return add_running_jobs(scene);
    });
}

}  // namespace espalier::cli
