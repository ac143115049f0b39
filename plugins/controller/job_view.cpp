// SPDX-License-Identifier: GPL-2.0-or-later
#include "controller/job_view.hpp"

#include "controller/caches.hpp"

namespace espalier::controller {

JobView::JobView(const Terms& terms, Restriction restriction, Claim claim,
                 std::span<const std::uint32_t> closed)
    : restriction_(std::move(restriction)),
      confined_(is_confined(restriction_.pools, restriction_.side)) {
    if (!terms.cluster().divisions_in(terms.partition()).empty()) {
        ledger_ = &pool_ledger(terms.cluster());
        divide_nodes();
    }
    if (hides_anything(terms, restriction_)) hide_nodes();
    view_.closed_jobs = closed.data();
    view_.closed_count = closed.size();
    view_.all_cores = restriction_.side.all_cores;
    view_.all_memory = claim == Claim::whole_nodes;
    view_.one_node = claim == Claim::one_shared_node;
    changes_anything_ = view_.node != nullptr || claim != Claim::as_asked || !closed.empty();
}

JobView::JobView(Membership pool, const Cluster& cluster)
    : restriction_{.pools = cluster.policy.pools, .plan = &cluster.plan(), .side = {.pool = pool}},
      confined_(is_confined(restriction_.pools, restriction_.side)),
      changes_anything_(true) {
    divide_nodes();
    hide_nodes();
}

void JobView::divide_nodes() {
    entries_.reserve(plan().divisions.size());
    for (const auto& division : plan().divisions) {
        auto& [access, rule] = entries_.emplace_back(Entry{
            .access = access_to(division, restriction_.pools, restriction_.side), .rule = {}});
        rule = {.cores = division.cores,
                .barred = access.barred_cores.data(),
                .barred_count = access.barred_cores.size(),
                .preferred = access.own_cores.data(),
                .preferred_count = access.own_cores.size()};
        view_.leaves_cores |= access.allowed && !access.barred_cores.empty();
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
    if (!restriction_.allows(node)) return {};
    const auto* division = entries_.empty() ? nullptr : plan().division_of(node);
    if (division == nullptr)
        return {.allowed = !confined_, .rule = nullptr, .memory_mb = 0, .used_memory_mb = 0};
    const auto& [access, rule] = entry_of(division);
    if (ledger_ == nullptr)
        return {.allowed = access.allowed, .rule = &rule, .memory_mb = 0, .used_memory_mb = 0};
    const auto memory = memory_view(
        *division, access, {.total_mb = used_memory_mb, .by_share = ledger_->charged_on(node)});
    return {.allowed = access.allowed,
            .rule = &rule,
            .memory_mb = memory.size_mb,
            .used_memory_mb = memory.used_mb};
}

std::uint64_t JobView::seen_memory(std::uint32_t job, NodeId node,
                                   std::uint64_t memory_mb) const noexcept {
    return ledger_->seen(job, node, memory_mb, entry_of(plan().division_of(node)).access);
}

}  // namespace espalier::controller
