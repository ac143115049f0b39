// SPDX-License-Identifier: GPL-2.0-or-later
#include "cli/cluster.hpp"

#include <unordered_map>

#include "cli/hostlist.hpp"
#include "cli/input.hpp"
#include "cli/inventory.hpp"
#include "compat/client_api.h"
#include "topology/idle_cluster.hpp"

namespace espalier::cli {
namespace {

Machine machine_of(const node_info_t& node) {
    const auto at_least_one = [](std::uint32_t count) { return std::max(count, 1U); };
    Machine machine{text_of(node.name),
                    at_least_one(node.sockets),
                    at_least_one(node.cores),
                    at_least_one(node.threads),
                    node.real_memory - std::min(node.real_memory, node.mem_spec_limit),
                    {}};
    machine.gres = gres_kinds_in(text_of(node.gres));
    specialise_cores(machine, text_of(node.cpu_spec_list), node.core_spec_cnt);
    return machine;
}

NodeLoad load_of(const node_info_t& node) {
    if (node.name == nullptr) return {};
    std::uint16_t cpus = 0;
    std::uint64_t memory = 0;
    slurm_get_select_nodeinfo(node.select_nodeinfo, SELECT_NODEDATA_SUBCNT, NODE_STATE_ALLOCATED,
                              &cpus);
    slurm_get_select_nodeinfo(node.select_nodeinfo, SELECT_NODEDATA_MEM_ALLOC, NODE_STATE_ALLOCATED,
                              &memory);
    const auto base = node.node_state & NODE_STATE_BASE;
    const bool up =
        base == NODE_STATE_IDLE || base == NODE_STATE_ALLOCATED || base == NODE_STATE_MIXED;
    return {up && (node.node_state & (NODE_STATE_DRAIN | NODE_STATE_FAIL)) == 0, node.cpus_efctv,
            cpus, memory, gpus_in(text_of(node.gres_used))};
}

Inventory inventory_of(const Cluster& cluster) {
    Inventory inventory;
    for (const auto& node : std::span(cluster.nodes->node_array, cluster.nodes->record_count)) {
        inventory.nodes.push_back(machine_of(node));
    }
    for (const auto& each :
         std::span(cluster.partitions->partition_array, cluster.partitions->record_count)) {
        inventory.partitions[text_of(each.name)] = nodes_from_indices(each.node_inx);
    }
    inventory.gres_types = gres_kinds_in(text_of(cluster.settings->gres_plugins));
    const auto unit = cluster.settings->select_type_param;
    inventory.allocates_cores = (unit & (CR_CORE | CR_CPU)) != 0;
    inventory.allocates_memory = (unit & CR_MEMORY) != 0;
    inventory.folder = find_slurm_conf().value_or("").parent_path();
    add_lookups(inventory);
    return inventory;
}

Result<std::vector<SwitchSpec>> load_switches(const Inventory& inventory) {
    topo_info_response_msg_t* answer = nullptr;
    if (slurm_load_topo(&answer) != SLURM_SUCCESS) return slurm_failure("list the switches");
    if (answer == nullptr) return {};
    const std::shared_ptr<topo_info_response_msg_t> owner(answer, slurm_free_topo_info_msg);
    std::uint32_t count = 0;
    const auto* first = esp_switch_table(answer, &count);
    const std::span table(first, count);

    std::unordered_map<std::string, std::size_t> nodes;
    std::unordered_map<std::string, std::size_t> switches;
    for (std::size_t at = 0; at < inventory.nodes.size(); ++at)
        nodes[inventory.nodes[at].name] = at;
    for (std::size_t at = 0; at < table.size(); ++at) switches[text_of(table[at].name)] = at;

    std::vector<SwitchSpec> specs;
    for (const auto& each : table) {
        auto& spec = specs.emplace_back(SwitchSpec{text_of(each.name), {}, {}});
        const bool leaf = each.level == 0;
        const auto& known = leaf ? nodes : switches;
        // The table repeats the file, with any names that Slurm went on to ignore.
        for (const auto& name :
             expand_hostlist(text_of(leaf ? each.nodes : each.switches)).value_or(Names{})) {
            const auto found = known.find(name);
            if (found == known.end()) continue;
            if (leaf) {
                spec.nodes.push_back(NodeId{static_cast<std::uint32_t>(found->second)});
            } else {
                spec.children.push_back(found->second);
            }
        }
    }
    return specs;
}

}  // namespace

Result<Cluster> load_cluster() {
    if (const auto reached = reach_controller(); !reached) return tl::unexpected(reached.error());
    Cluster cluster;
    slurm_conf_t* settings = nullptr;
    if (slurm_load_ctl_conf(0, &settings) != SLURM_SUCCESS)
        return slurm_failure("read the controller's settings");
    cluster.settings.reset(settings, slurm_free_ctl_conf);
    node_info_msg_t* nodes = nullptr;
    if (slurm_load_node(0, &nodes, SHOW_ALL | SHOW_DETAIL) != SLURM_SUCCESS)
        return slurm_failure("list the nodes");
    cluster.nodes.reset(nodes, slurm_free_node_info_msg);
    partition_info_msg_t* partitions = nullptr;
    if (slurm_load_partitions(0, &partitions, SHOW_ALL) != SLURM_SUCCESS)
        return slurm_failure("list the partitions");
    cluster.partitions.reset(partitions, slurm_free_partition_info_msg);

    cluster.inventory = inventory_of(cluster);
    for (const auto& node : std::span(nodes->node_array, nodes->record_count)) {
        cluster.load.push_back(load_of(node));
    }
    if (text_of(settings->topology_plugin) != "topology/tree") return cluster;
    auto switches = load_switches(cluster.inventory);
    if (!switches) return tl::unexpected(switches.error());
    cluster.switches = std::move(*switches);
    return cluster;
}

std::vector<NodeId> nodes_from_indices(const std::int32_t* pairs) {
    std::vector<NodeId> nodes;
    for (; pairs != nullptr && pairs[0] >= 0; pairs += 2) {
        for (auto at = pairs[0]; at <= pairs[1]; ++at)
            nodes.push_back(NodeId{static_cast<std::uint32_t>(at)});
    }
    return nodes;
}

}  // namespace espalier::cli
