// SPDX-License-Identifier: GPL-2.0-or-later
#include "controller/job_view.hpp"

#include "compat/cluster.h"
#include "compat/job.h"
#include "controller/books.hpp"
#include "controller/job_shape.hpp"

namespace espalier::controller {
namespace {

std::vector<NodeSpec> nodes_of(const esp_job* job) {
    const auto ids = node_list(esp_partition_nodes(esp_job_partition(job)));
    return nodes_for(esp_job_read_request(job), ids, ids.size());
}

}  // namespace

JobView::JobView(const JobNotes& notes, Membership pool, Shape shape, const SiteState& site)
    : site_(site) {
    const auto& record = notes.record();
    const auto job = esp_job_read_traits(notes.job());
    side_ = side_of(pool, record, {job.exclusive, job.all_memory}, shape == Shape::whole_nodes);
    confined_ = is_confined(site.policy.pools, side_);
    if (!record.among.empty()) among_ = nodes_among(record.among, site);

    const bool pooled = !site.divisions_in(notes.partition()).empty();
    if (pooled) {
        ledger_ = &pool_ledger(site);
        entries_.reserve(site.plan.divisions.size());
        for (const auto& division : site.plan.divisions) {
            auto& [access, rule] =
                entries_.emplace_back(Entry{access_to(division, site.policy.pools, side_), {}});
            rule = {division.cores, access.barred_cores.data(), access.barred_cores.size(),
                    access.own_cores.data(), access.own_cores.size()};
        }
    }
    if (record.core_spec) {
        core_spec_ = *record.core_spec;
        view_.core_spec = &core_spec_;
    }
    if (pooled || confined_ || among_ || record.core_spec) {
        view_.context = this;
        view_.node = [](const void* self, std::uint32_t node, std::uint64_t used_memory_mb) {
            return static_cast<const JobView*>(self)->node(NodeId{node}, used_memory_mb);
        };
        view_.seen_memory = [](const void* self, std::uint32_t id, std::uint32_t node,
                               std::uint64_t memory_mb) {
            return static_cast<const JobView*>(self)->seen_memory(id, NodeId{node}, memory_mb);
        };
    }
    view_.all_cores = side_.all_cores;
    view_.all_memory = shape == Shape::whole_nodes;
    view_.one_node = shape == Shape::one_shared_node;
    changes_anything_ = view_.node != nullptr || shape != Shape::as_asked || record.exclusive;
}

esp_node_view JobView::node(NodeId node, std::uint64_t used_memory_mb) const noexcept {
    if (among_ && (index_of(node) >= among_->size() || !(*among_)[index_of(node)])) return {};
    const auto* division = ledger_ != nullptr ? site_.plan.division_of(node) : nullptr;
    if (division == nullptr) return {!confined_, nullptr, 0, 0};
    const auto& [access, rule] = entry_of(division);
    const auto memory = memory_view(*division, access, {used_memory_mb, ledger_->charged_on(node)});
    return {access.allowed, &rule, memory.size_mb, memory.used_mb};
}

std::uint64_t JobView::seen_memory(std::uint32_t job, NodeId node,
                                   std::uint64_t memory_mb) const noexcept {
    return ledger_->seen(job, node, memory_mb, entry_of(site_.plan.division_of(node)).access);
}

Restriction JobView::restriction() const {
    return {site_.policy.pools, &site_.plan, side_, view_.core_spec != nullptr, among_.get()};
}

std::string JobView::describe(const JobNotes& notes) const {
    return espalier::describe(restriction(), nodes_of(notes.job()));
}

Result<void> JobView::check_fit(const JobNotes& notes) const {
    auto job = esp_job_read_request(notes.job());
    if (view_.all_memory && job.memory_is_default) job.memory_mb = job.memory_mb_per_cpu = 0;
    return check_pool_fit(nodes_of(notes.job()), needs_of(job), request_of(job), restriction());
}

}  // namespace espalier::controller
