// SPDX-License-Identifier: GPL-2.0-or-later
#include "controller/rank_order.hpp"

#include <memory>

#include "base/text.hpp"
#include "controller/log.hpp"
#include "mpi/order_environment.hpp"
#include "slurm/controller/job_writes.h"
#include "slurm/controller/rank_order.h"
#include "topology/tree_order.hpp"

namespace espalier::controller {
namespace {

void set_order(esp_job* job, const char* hostlist) {
    esp_job_export(job, order_variable(esp_job_component(job)).c_str(), hostlist);
}

std::string hostlist_of(std::span<const NodeId> nodes) {
    std::vector<std::uint32_t> numbers;
    numbers.reserve(nodes.size());
    for (const auto node : nodes) numbers.push_back(static_cast<std::uint32_t>(node));
    const std::unique_ptr<char, void (*)(void*)> text(
        esp_hostlist_write(numbers.data(), numbers.size()), std::free);
    return text ? text.get() : "";
}

}  // namespace

void withdraw_order(esp_job* job) {
    set_order(job, nullptr);
}

void export_order(const SlurmJob& job) {
    if (job.terms().rank_order() != RankOrder::tree) return;
    const auto nodes = job.nodes();
    const auto order =
        tree_order(job.terms().fabric(), nodes, NodeId{esp_job_script_node(job.handle())});
    const auto hostlist = hostlist_of(order);
    if (job.cluster().is_active()) {
        set_order(job.handle(), hostlist.size() <= max_variable_length ? hostlist.c_str() : "");
    } else if (order != nodes) {
        log(ESP_LOG_INFO, "observe: JobId={} would have had its ranks in the order {}", job.id(),
            printable(hostlist));
    }
}

}  // namespace espalier::controller
