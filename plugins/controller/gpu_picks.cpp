// SPDX-License-Identifier: GPL-2.0-or-later
#include "controller/gpu_picks.hpp"

#include <bit>

#include "controller/caches.hpp"
#include "controller/cluster_facts.hpp"
#include "slurm/controller/gpus.h"
#include "slurm/controller/job.h"
#include "slurm/controller/job_test/look_ahead.h"

namespace espalier::controller {
namespace {

// Unset if every job stays.
std::function<Leaving(std::uint32_t)> leaving_in(const esp_job_test* test, const Trial& trial) {
    const bool waits = trial.question == Question::start_when && !trial.only_of_the_present;
    std::vector<std::uint32_t> victims;
    if (trial.may_preempt && trial.question != Question::start_ever) {
        victims.resize(esp_test_preemptable_jobs(test, nullptr, 0));
        esp_test_preemptable_jobs(test, victims.data(), victims.size());
    }
    if (!waits && victims.empty()) return {};
    std::unordered_map<std::uint32_t, std::int64_t> places;
    for (const auto job : victims) places.emplace(job, places.size());
    return [waits, places = std::move(places)](std::uint32_t id) -> Leaving {
        if (const auto found = places.find(id); found != places.end())
            return {.how = Leaving::How::preempted, .order = found->second};
        const auto* job = waits ? esp_job_with_id(id) : nullptr;
        if (job == nullptr) return {.how = Leaving::How::stays};
        return {.how = Leaving::How::ends, .order = esp_job_end(job)};
    };
}

}  // namespace

GpuPicks::GpuPicks(const esp_job_test* test, const Terms& terms, const GpuDemand& demand,
                   const Trial& trial, const GpuLimits& limits)
    : picks_{{.is_open = limits.counts.empty()}},
      by_node_(terms.cluster().inventory().nodes.size()) {
    const auto& cluster = terms.cluster();
    const GpuTenants nobody;
    const auto& tenants =
        trial.question == Question::start_ever ? nobody : occupancy(cluster).gpu_tenants();
    const bool heeds_reservations = esp_test_has_closed_gpus(test);
    GpuChoiceTerms choice{.only_what_it_can_feed = limits.only_what_it_can_feed};
    choice.leaving = leaving_in(test, trial);
    GpuChooser chooser(demand.wishes, std::move(choice));
    const auto pick = [&](NodeId node, std::optional<std::uint32_t> count) -> Pick {
        const auto* division = cluster.plan().division_of(node);
        if (division == nullptr || division->gpus.empty()) return {};
        const GpuSite site{
            .division = *division,
            .use = tenants.on(node),
            .cpus_per_core = cluster.inventory().nodes[index_of(node)].threads_per_core,
            .closed = heeds_reservations ? esp_test_closed_gpus(test, index_of(node)) : 0};
        const auto gpus = count ? chooser.choose_exactly(site, *count) : chooser.choose(site);
        if (!gpus) return {.is_open = false};
        const auto all = all_gpus >> (most_owning_gpus - division->gpus.size());
        return {.shown = *gpus, .hidden = all & ~(*gpus | site.use.taken)};
    };
    const auto add = [&](NodeId node, std::optional<std::uint32_t> count) {
        by_node_[index_of(node)] = picks_.size();
        if (picks_.emplace_back(pick(node, count)).shown != 0) nodes_.push_back(node);
    };
    for (const auto& [node, count] : limits.counts) {
        add(node, count);
        only_nodes_.push_back(index_of(node));
    }
    if (!limits.counts.empty()) return;
    for (const auto node : cluster.nodes_in(terms.partition())) {
        if (cluster.plan().division_of(node) != nullptr) add(node, std::nullopt);
    }
}

GpuOutcome GpuPicks::result_of(const esp_job_test* test, const Outcome& outcome) const {
    GpuOutcome result{.outcome = outcome};
    if (!outcome.fits) return result;
    for (const auto id : node_list(esp_test_chosen_nodes(test))) {
        auto& node = result.nodes.emplace_back(GpuOutcome::Node{.id = id});
        if (on(id).shown != 0) node.shown = std::popcount(on(id).shown);
        if (esp_test_allocation(test).exists) node.given = esp_test_picked_gpus(test, index_of(id));
    }
    return result;
}

}  // namespace espalier::controller
