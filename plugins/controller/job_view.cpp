// SPDX-License-Identifier: GPL-2.0-or-later
#include "controller/job_view.hpp"

#include "controller/books.hpp"
#include "controller/job_shape.hpp"
#include "slurm/controller/cluster.h"
#include "slurm/controller/job.h"

namespace espalier::controller {
namespace {

std::vector<NodeSpec> nodes_of(const esp_job* job) {
    const auto ids = node_list(esp_partition_nodes(esp_job_partition(job)));
    return nodes_for(esp_job_read_request(job), ids, ids.size());
}

}  // namespace

JobView::JobView(const JobNotes& notes, Membership pool, Shape shape, const SiteState& site,
                 std::vector<std::uint32_t> closed)
    : site_(site), closed_(std::move(closed)) {
    const auto& record = notes.record();
    const auto job = esp_job_read_traits(notes.job());
    side_ = side_of(pool, record, {job.exclusive, job.all_memory}, shape == Shape::whole_nodes);
    side_.keeps_to_pool = shape == Shape::inside_pool;
    confined_ = is_confined(site.policy.pools, side_);
    specialises_cores_ = job.specialises_cores;
    if (!record.among.empty()) among_ = nodes_among(record.among, site);

    const bool pooled = !site.divisions_in(notes.partition()).empty();
    if (pooled) {
        ledger_ = &pool_ledger(site);
        divide_nodes();
    }
    if (pooled || confined_ || among_) hide_nodes();
    view_.closed_jobs = closed_.data();
    view_.closed_count = closed_.size();
    view_.all_cores = side_.all_cores;
    view_.all_memory = shape == Shape::whole_nodes;
    view_.one_node = shape == Shape::one_shared_node;
    changes_anything_ = view_.node != nullptr || shape != Shape::as_asked || !closed_.empty();
}

JobView::JobView(Membership pool, const SiteState& site)
    : site_(site),
      side_{.pool = pool},
      confined_(is_confined(site.policy.pools, side_)),
      changes_anything_(true) {
    divide_nodes();
    hide_nodes();
}

void JobView::divide_nodes() {
    entries_.reserve(site_.plan.divisions.size());
    for (const auto& division : site_.plan.divisions) {
        auto& [access, rule] =
            entries_.emplace_back(Entry{access_to(division, site_.policy.pools, side_), {}});
        rule = {division.cores, access.barred_cores.data(), access.barred_cores.size(),
                access.own_cores.data(), access.own_cores.size()};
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
    if (among_ && (index_of(node) >= among_->size() || !(*among_)[index_of(node)])) return {};
    const auto* division = entries_.empty() ? nullptr : site_.plan.division_of(node);
    if (division == nullptr) return {!confined_, nullptr, 0, 0};
    const auto& [access, rule] = entry_of(division);
    if (ledger_ == nullptr) return {access.allowed, &rule, 0, 0};
    const auto memory = memory_view(*division, access, {used_memory_mb, ledger_->charged_on(node)});
    return {access.allowed, &rule, memory.size_mb, memory.used_mb};
}

std::uint64_t JobView::seen_memory(std::uint32_t job, NodeId node,
                                   std::uint64_t memory_mb) const noexcept {
    return ledger_->seen(job, node, memory_mb, entry_of(site_.plan.division_of(node)).access);
}

Restriction JobView::restriction() const {
    return {site_.policy.pools, &site_.plan, side_, specialises_cores_, among_.get()};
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
