// SPDX-License-Identifier: GPL-2.0-or-later
#include "controller/inventory.hpp"

#include <fmt/format.h>

#include <array>

#include "base/text.hpp"
#include "slurm/controller/cluster.h"
#include "slurm/controller/gpu_cores.h"

namespace espalier::controller {
namespace {

std::vector<NodeId> ids_of(std::span<const std::uint32_t> numbers) {
    std::vector<NodeId> ids;
    ids.reserve(numbers.size());
    for (const auto number : numbers) ids.push_back(NodeId{number});
    return ids;
}

std::vector<const esp_partition*> partitions() {
    std::vector<const esp_partition*> all(esp_partition_count());
    esp_partitions_list(all.data());
    return all;
}

Machine read_machine(std::uint32_t number) {
    esp_node node;
    if (!esp_node_read(number, &node)) return {};
    Machine machine;
    machine.name = node.name;
    machine.sockets = node.sockets;
    machine.cores_per_socket = node.cores_per_socket;
    machine.threads_per_core = node.threads_per_core;
    machine.memory_mb = node.usable_memory_mb;
    machine.gres = gres_kinds_in(node.gres);
    std::vector<std::uint32_t> cores(node.sockets * node.cores_per_socket);
    machine.specialised_cores.assign(
        cores.begin(), cores.begin() + esp_node_specialised_cores(number, cores.data()));
    return machine;
}

tl::expected<std::vector<NodeId>, std::string> nodes_in(const std::string& list) {
    std::vector<std::uint32_t> numbers(esp_node_limit());
    std::array<char, 256> unknown{};
    std::size_t count = 0;
    if (esp_hostlist_read(list.c_str(), numbers.data(), &count, unknown.data(), unknown.size())) {
        return ids_of(std::span(numbers).first(count));
    }
    if (unknown[0] != 0)
        return tl::unexpected(
            fmt::format("{} '{}'; sinfo lists the nodes", no_such_node, printable(unknown.data())));
    return tl::unexpected(
        fmt::format("'{}' is not a hostlist of this cluster's size; write one like n[1-4],n7",
                    printable(list)));
}

std::vector<NodeId> known_nodes_in(const std::string& list) {
    std::vector<std::uint32_t> numbers(esp_node_limit());
    std::size_t count = 0;
    esp_hostlist_read(list.c_str(), numbers.data(), &count, nullptr, 0);
    return ids_of(std::span(numbers).first(count));
}

std::optional<std::uint32_t> user_id(const std::string& name) {
    std::uint32_t id = 0;
    return esp_user_id(name.c_str(), &id) ? std::optional(id) : std::nullopt;
}

}  // namespace

std::vector<NodeId> node_list(const esp_nodes* nodes) {
    std::vector<std::uint32_t> numbers(esp_nodes_count(nodes));
    esp_nodes_list(nodes, numbers.data());
    return ids_of(numbers);
}

Inventory read_inventory() {
    Inventory inventory;
    inventory.nodes.reserve(esp_node_limit());
    for (std::uint32_t number = 0; number < esp_node_limit(); ++number) {
        inventory.nodes.push_back(read_machine(number));
    }
    for (const auto* partition : partitions()) {
        inventory.partitions[esp_partition_name(partition)] =
            node_list(esp_partition_nodes(partition));
    }
    const auto settings = esp_settings_read();
    inventory.gres_types = gres_kinds_in(settings.gres_types);
    inventory.allocates_cores = settings.allocates_cores;
    inventory.allocates_memory = settings.allocates_memory;
    inventory.nodes_in = nodes_in;
    inventory.known_nodes_in = known_nodes_in;
    inventory.user_id = user_id;
    return inventory;
}

Particulars read_particulars() {
    Particulars particulars;
    for (std::uint32_t number = 0; number < esp_node_limit(); ++number) {
        const auto count = esp_gpu_core_count(number);
        if (count == 0) continue;
        std::vector<std::uint32_t> cores(esp_gpu_cores_list(number, nullptr));
        esp_gpu_cores_list(number, cores.data());
        particulars.gpu_cores[NodeId{number}] = {count, std::move(cores)};
    }
    for (const auto* partition : partitions()) {
        if (!esp_partition_counts_memory(partition))
            particulars.partitions_without_memory.insert(esp_partition_name(partition));
        if (esp_partition_allocates_sockets(partition))
            particulars.partitions_by_socket.insert(esp_partition_name(partition));
    }
    particulars.nodes_may_join = esp_nodes_may_join();
    return particulars;
}

SchedulerSettings read_scheduler_settings() {
    const auto site = esp_settings_read();
    SchedulerSettings settings{{}, site.min_priority_to_reserve, site.priorities_are_flat};
    for (const auto* partition : partitions()) {
        settings.priority_tiers[esp_partition_name(partition)] = esp_partition_tier(partition);
        if (esp_partition_is_exclusive(partition))
            settings.exclusive_partitions.insert(esp_partition_name(partition));
    }
    return settings;
}

std::optional<NodeSpec> read_node(NodeId id) {
    esp_node node;
    if (!esp_node_read(index_of(id), &node)) return std::nullopt;
    return NodeSpec{id,        node.cpus,   node.threads_per_core, node.memory_mb,
                    node.gpus, node.weight, node.features,         false,
                    node.gres};
}

}  // namespace espalier::controller
