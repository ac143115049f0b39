// SPDX-License-Identifier: GPL-2.0-or-later
#include "controller/job_view.hpp"

#include <bit>
#include <tuple>

#include "controller/caches.hpp"

namespace espalier::controller {

JobView::JobView(const Terms& terms, Restriction restriction, Claim claim,
                 std::span<const std::uint32_t> closed, Details details)
    : restriction_(std::move(restriction)),
      gpus_(details.gpus),
      confined_(is_confined(restriction_.pools, restriction_.side)) {
    if (!terms.cluster().divisions_in(terms.partition()).empty()) {
        ledger_ = &occupancy(terms.cluster()).ledger();
        divide_nodes();
        if (restriction_.side.lenders.any()) {
            add_details(terms.cluster().nodes_in(terms.partition()), details.wanted);
        } else if (gpus_ != nullptr) {
            add_details(gpus_->nodes(), nullptr);
        }
    }
    if (hides_anything(terms, restriction_)) hide_nodes();
    if (gpus_ != nullptr) {
        view_.picks_gpus = true;
        view_.only_nodes = gpus_->only_nodes().data();
        view_.only_count = gpus_->only_nodes().size();
    }
    view_.closed_jobs = closed.data();
    view_.closed_count = closed.size();
    view_.all_cores = restriction_.side.all_cores;
    view_.all_memory = claim == Claim::whole_nodes;
    view_.one_node = claim == Claim::one_shared_node;
    view_.recalls_memory = is_member_of_a_lender(restriction_.pools, restriction_.side);
    changes_anything_ = view_.node != nullptr || claim != Claim::as_asked || !closed.empty();
}

JobView::JobView(Membership pool, const Cluster& cluster)
    : restriction_{.pools = cluster.policy.pools, .plan = &cluster.plan(), .side = {.pool = pool}},
      confined_(is_confined(restriction_.pools, restriction_.side)),
      changes_anything_(true) {
    divide_nodes();
    hide_nodes();
}

const JobView::Entry* JobView::add_entry(const Division& division, const Side& side, GpuSet gpus) {
    auto& [access, rule] = entries_.emplace_back(
        Entry{.access = access_to(division, restriction_.pools, side, gpus), .rule = {}});
    rule = {.cores = division.cores,
            .barred = access.barred_cores.data(),
            .barred_count = access.barred_cores.size(),
            .preferred = access.own_cores.data(),
            .preferred_count = access.own_cores.size(),
            .preferred_are_near_its_gpus = gpus != 0,
            .lent = access.lent_cores.data(),
            .lent_count = access.lent_cores.size()};
    view_.leaves_cores |= access.allowed && !access.barred_cores.empty();
    return &entries_.back();
}

void JobView::divide_nodes() {
    auto side = restriction_.side;
    side.lenders.reset();
    for (const auto& division : plan().divisions)
        by_division_.push_back(add_entry(division, side, 0));
}

void JobView::add_details(std::span<const NodeId> nodes, const WantedShares* wanted) {
    by_node_.resize(plan().division_by_node.size());
    std::map<std::tuple<const Division*, GpuSet, bool>, const Entry*> known;
    auto without_loans = restriction_.side;
    without_loans.lenders.reset();
    for (const auto node : nodes) {
        const auto* division = plan().division_of(node);
        if (division == nullptr) continue;
        const auto gpus = gpus_ != nullptr ? gpus_->on(node).shown : 0;
        const auto& lenders = restriction_.side.lenders;
        const bool borrows =
            lenders.any() && (wanted == nullptr || (lenders & wanted->on(node)).none());
        if (gpus == 0 && !borrows) continue;
        auto& entry = known[{division, gpus, borrows}];
        if (entry == nullptr)
            entry = add_entry(*division, borrows ? restriction_.side : without_loans, gpus);
        by_node_[index_of(node)] = entry;
    }
}

void JobView::hide_nodes() {
    view_.context = this;
    view_.node = [](const void* self, std::uint32_t node, std::uint64_t used_memory_mb) {
        return static_cast<const JobView*>(self)->node(NodeId{node}, used_memory_mb);
    };
    view_.seen_memory = [](const void* self, std::uint32_t id, std::uint32_t node,
                           std::uint64_t memory_mb) {
        return static_cast<const JobView*>(self)->seen_memory(id, NodeId{node}, memory_mb);
    };
}

esp_node_view JobView::node(NodeId node, std::uint64_t used_memory_mb) const noexcept {
    static constexpr GpuPicks::Pick any{};
    const auto& gpus = gpus_ != nullptr ? gpus_->on(node) : any;
    esp_node_view seen{};
    if (!restriction_.allows(node) || !gpus.is_open) return seen;
    const auto* division = by_division_.empty() ? nullptr : plan().division_of(node);
    seen.allowed = !confined_;
    if (division == nullptr) return seen;
    const auto& [access, rule] = entry_of(node);
    seen.allowed = access.allowed;
    seen.rule = &rule;
    if (ledger_ == nullptr) return seen;
    const auto memory = memory_view(
        *division, access, {.total_mb = used_memory_mb, .by_share = ledger_->charged_on(node)});
    seen.memory_mb = memory.size_mb;
    seen.used_memory_mb = memory.used_mb;
    if (gpus.shown != 0) seen.most_gpus = std::popcount(gpus.shown);
    seen.hidden_gpus = gpus.hidden;
    return seen;
}

std::uint64_t JobView::seen_memory(std::uint32_t job, NodeId node,
                                   std::uint64_t memory_mb) const noexcept {
    return ledger_->seen(job, node, memory_mb, entry_of(node).access);
}

}  // namespace espalier::controller
