// SPDX-License-Identifier: GPL-2.0-or-later
#include "controller/books.hpp"

#include <array>
#include <utility>

#include "compat/job.h"
#include "controller/job_notes.hpp"
#include "reserve/among.hpp"

namespace espalier::controller {
namespace {

constexpr std::size_t max_remembered_lists = 256;

struct Books {
    std::optional<Ledger> ledger;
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

void book_start(esp_job* job, const SiteState& site) {
    // Taken out first, so that a failure leaves no ledger rather than a wrong one.
    auto ledger = std::exchange(books().ledger, std::nullopt);
    if (ledger) charge(*ledger, job, site);
    books().ledger = std::move(ledger);
}

void book_end(const esp_job* job) {
    if (auto& ledger = books().ledger) ledger->release(esp_job_id(job));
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
