// SPDX-License-Identifier: GPL-2.0-or-later
#include "controller/books.hpp"

#include <array>
#include <utility>

#include "controller/job_notes.hpp"
#include "reserve/among.hpp"
#include "slurm/controller/job.h"

namespace espalier::controller {
namespace {

constexpr std::size_t max_remembered_lists = 256;

struct Books {
    std::optional<Ledger> ledger;
    std::optional<ClosedJobs> closed;
    std::map<std::string, std::shared_ptr<const std::vector<bool>>> among;
};

// Never destroyed: slurmctld may call exit() while other threads are at work.
Books& books() {
    alignas(Books) static std::array<std::byte, sizeof(Books)> room;
    static auto* const instance = new (room.data()) Books;
    return *instance;
}

std::vector<Ledger::Holding> holdings_of(const esp_job* job) {
    std::vector<esp_holding> held(esp_job_holdings(job, nullptr, 0));
    esp_job_holdings(job, held.data(), held.size());
    std::vector<Ledger::Holding> holdings;
    for (const auto& each : held) {
        auto& cores =
            holdings.emplace_back(Ledger::Holding{NodeId{each.node}, each.memory_mb, {}}).cores;
        for (std::uint32_t core = 0; core < each.node_cores; ++core) {
            if (esp_job_holds_core(job, &each, core)) cores.push_back(core);
        }
    }
    return holdings;
}

void charge(Ledger& ledger, esp_job* job, const SiteState& site) {
    const auto pool = JobNotes(job, site).membership().value_or(std::nullopt);
    if (pool)
        ledger.charge(esp_job_id(job), *pool, site.policy.pools[*pool].confine, holdings_of(job),
                      site.plan);
}

void add_if_closed(ClosedJobs& closed, esp_job* job, const SiteState& site) {
    const JobNotes notes(job, site);
    if (!notes.record().closed) return;
    closed.all.insert(esp_job_id(job));
    const bool has_all_cores = notes.record().exclusive || notes.gets_whole_nodes();
    if (notes.record().core_spec || !has_all_cores) closed.with_idle_cores.insert(esp_job_id(job));
}

}  // namespace

const Ledger& pool_ledger(const SiteState& site) {
    auto& kept = books().ledger;
    if (kept) return *kept;
    Ledger ledger;
    for (auto* job : all_jobs()) {
        if (esp_job_holds_resources(job)) charge(ledger, job, site);
    }
    return kept.emplace(std::move(ledger));
}

const ClosedJobs& closed_jobs(const SiteState& site) {
    auto& kept = books().closed;
    if (kept) return *kept;
    ClosedJobs closed;
    for (auto* job : all_jobs()) {
        if (esp_job_holds_resources(job)) add_if_closed(closed, job, site);
    }
    return kept.emplace(std::move(closed));
}

void book_start(esp_job* job, const SiteState& site) {
    // Taken out first, so that a failure leaves no books rather than wrong ones.
    auto ledger = std::exchange(books().ledger, std::nullopt);
    auto closed = std::exchange(books().closed, std::nullopt);
    if (ledger) charge(*ledger, job, site);
    if (closed) add_if_closed(*closed, job, site);
    books().closed = std::move(closed);
    books().ledger = std::move(ledger);
}

void book_end(const esp_job* job) {
    if (auto& ledger = books().ledger) ledger->release(esp_job_id(job));
    if (auto& closed = books().closed) {
        closed->all.erase(esp_job_id(job));
        closed->with_idle_cores.erase(esp_job_id(job));
    }
}

std::shared_ptr<const std::vector<bool>> nodes_among(const std::string& list,
                                                     const SiteState& site) {
    auto& among = books().among;
    if (const auto found = among.find(list); found != among.end()) return found->second;
    if (among.size() >= max_remembered_lists) among.clear();
    auto nodes = std::make_shared<const std::vector<bool>>(match_among(list, site.inventory).nodes);
    return among[list] = std::move(nodes);
}

void forget_books() noexcept {
    books() = {};
}

}  // namespace espalier::controller
