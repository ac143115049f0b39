// SPDX-License-Identifier: GPL-2.0-or-later
#include "controller/cluster_facts.hpp"

#include <fmt/format.h>

#include <array>
#include <tuple>

#include "base/text.hpp"
#include "reserve/side.hpp"
#include "schedule/node_gres.hpp"
#include "slurm/controller/cluster.h"
#include "slurm/controller/gpu_cores.h"
#include "slurm/controller/gpus.h"
#include "slurm/controller/memory_facts.h"
#include "slurm/controller/topologies.h"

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
    set_gres(machine, node.gres);
    std::array<esp_gpu, most_owning_gpus> gpus;
    const auto known = std::span(gpus).first(esp_node_gpu_list(number, gpus.data(), gpus.size()));
    if (!known.empty()) machine.gpus.clear();
    for (const auto& gpu : known) {
        machine.gpus.push_back(
            {.type = lowercase(gpu.type), .near = {.first = gpu.first_core, .end = gpu.end_core}});
    }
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

bool qos_preempts(std::string_view preemptor, std::string_view victim) {
    return esp_qos_preempts(std::string(preemptor).c_str(), std::string(victim).c_str());
}

Inventory read_inventory(const std::filesystem::path& policy_folder) {
    Inventory inventory;
    inventory.folder = policy_folder;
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

std::optional<NodeSpec> read_node(NodeId id) {
    esp_node node;
    if (!esp_node_read(index_of(id), &node)) return std::nullopt;
    return NodeSpec{.id = id,
                    .cpus = node.cpus,
                    .threads_per_core = node.threads_per_core,
                    .memory_mb = node.memory_mb,
                    .gpus = node.gpus,
                    .weight = node.weight,
                    .features = node.features,
                    .gres = node.gres};
}

std::map<NodeId, GpuCores> read_gpu_cores() {
    std::map<NodeId, GpuCores> by_node;
    for (std::uint32_t number = 0; number < esp_node_limit(); ++number) {
        const auto count = esp_gpu_core_count(number);
        if (count == 0) continue;
        std::vector<std::uint32_t> cores(esp_gpu_cores_list(number, nullptr));
        esp_gpu_cores_list(number, cores.data());
        by_node[NodeId{number}] = {.count = count, .cores = std::move(cores)};
    }
    return by_node;
}

// Slurm itself applies a partition's limits and defaults to the jobs that the controller sees.
Partition read_partition(const esp_partition* partition) {
    return {.topology = esp_partition_topology(partition),
            .priority_tier = esp_partition_tier(partition),
            .is_exclusive = esp_partition_is_exclusive(partition),
            .forces_sharing = esp_partition_forces_sharing(partition),
            .counts_memory = esp_partition_counts_memory(partition),
            .allocates_sockets = esp_partition_allocates_sockets(partition),
            .gives_way = esp_partition_gives_way(partition)};
}

Topology read_topology(std::size_t number) {
    Topology topology{.is_flat = esp_topology_is_flat(number)};
    for (std::size_t at = 0; at < esp_switch_count(number); ++at) {
        const auto each = esp_switch_read(number, at);
        topology.switches.push_back(
            {.name = each.name,
             .nodes = node_list(each.nodes),
             .children = {each.children, each.children + each.child_count}});
    }
    return topology;
}

}  // namespace

std::vector<NodeId> node_list(const esp_nodes* nodes) {
    std::vector<std::uint32_t> numbers(esp_nodes_count(nodes));
    esp_nodes_list(nodes, numbers.data());
    return ids_of(numbers);
}

ClusterFacts read_cluster_facts(const std::filesystem::path& policy_folder, MemorySite memory) {
    std::ignore = esp_nodes_have_moved();  // we are about to see where they are now
    const auto settings = esp_settings_read();
    ClusterFacts facts{.inventory = read_inventory(policy_folder),
                       .node = read_node,
                       .gpu_cores = read_gpu_cores(),
                       .memory = memory,
                       .nodes_may_join = esp_nodes_may_join(),
                       .min_priority_to_reserve = settings.min_priority_to_reserve,
                       .priorities_are_flat = settings.priorities_are_flat,
                       .range_stays_light = esp_range_stays_light(),
                       .preempt_type = settings.preempt_type,
                       .qos_preempts = qos_preempts};
    for (const auto* partition : partitions())
        facts.partitions[esp_partition_name(partition)] = read_partition(partition);
    for (std::size_t at = 0; at < esp_topology_count(); ++at)
        facts.topologies.push_back(read_topology(at));
    return facts;
}

MemorySite read_memory_site() {
    const auto read = esp_memory_settings_read();
    return {.proctrack_cgroup = read.proctrack_cgroup,
            .task_cgroup = read.task_cgroup,
            .constrains_ram = read.constrains_ram,
            .contains_jobs = read.contains_jobs};
}

}  // namespace espalier::controller
