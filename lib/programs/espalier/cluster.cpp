// SPDX-License-Identifier: GPL-2.0-or-later
#include "programs/espalier/cluster.hpp"

#include <unordered_map>

#include "base/process.hpp"
#include "base/text.hpp"
#include "programs/espalier/hostlist.hpp"
#include "programs/espalier/input.hpp"
#include "programs/espalier/inventory.hpp"
#include "slurm/client/api.h"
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
    esp_node_use(&node, &cpus, &memory);
    const auto base = node.node_state & NODE_STATE_BASE;
    const bool up =
        base == NODE_STATE_IDLE || base == NODE_STATE_ALLOCATED || base == NODE_STATE_MIXED;
    return {up && (node.node_state & (NODE_STATE_DRAIN | NODE_STATE_FAIL)) == 0, node.cpus_efctv,
            cpus, memory, gpus_in(text_of(node.gres_used))};
}

Inventory inventory_of(const ClusterReport& cluster) {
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

Particulars particulars_of(const ClusterReport& cluster) {
    Particulars particulars;
    for (std::uint32_t at = 0; at < cluster.nodes->record_count; ++at) {
        const auto ranges = text_of(esp_gpu_core_ranges(&cluster.nodes->node_array[at]));
        if (ranges.empty()) continue;
        const auto cores = numbers_in(ranges);
        particulars.gpu_cores[NodeId{at}] = {static_cast<std::uint32_t>(cores.size()), cores};
    }
    for (const auto& each :
         std::span(cluster.partitions->partition_array, cluster.partitions->record_count)) {
        const auto unit =
            esp_parameters_in_force(cluster.settings->select_type_param, each.cr_type);
        if ((unit & CR_MEMORY) == 0)
            particulars.partitions_without_memory.insert(text_of(each.name));
        if ((unit & CR_SOCKET) != 0) particulars.partitions_by_socket.insert(text_of(each.name));
    }
    return particulars;
}

struct SwitchRow {
    std::string name;
    bool is_leaf = true;
    std::string below;
};

Result<std::vector<SwitchRow>> switches_by_library() {
    topo_info_response_msg_t* answer = nullptr;
    if (esp_load_topology(&answer) != SLURM_SUCCESS) return slurm_failure("list the switches");
    if (answer == nullptr) return {};
    const std::shared_ptr<topo_info_response_msg_t> owner(answer, slurm_free_topo_info_msg);
    std::uint32_t count = 0;
    const auto* first = esp_switch_table(answer, &count);
    std::vector<SwitchRow> rows;
    for (const auto& each : std::span(first, count)) {
        rows.push_back({text_of(each.name), each.level == 0,
                        text_of(each.level == 0 ? each.nodes : each.switches)});
    }
    return rows;
}

Result<std::vector<SwitchRow>> switches_by_scontrol(const std::string& topology) {
    unsetenv("SLURM_TOPO_LEN");
    std::vector<std::string> command{"scontrol", "show", "topology"};
    if (!topology.empty()) command.push_back(topology);
    const auto lines = lines_from(command);
    if (!lines) return failure(lines.error().message + "; it must be in PATH to list the switches");
    std::vector<SwitchRow> rows;
    for (const auto& line : *lines) {
        std::map<std::string_view, std::string> fields;
        for (const auto word : split(line, ' ')) {
            const auto equals = word.find('=');
            fields[word.substr(0, equals)] = word.substr(equals + 1);
        }
        if (!fields.contains("SwitchName")) continue;
        const bool is_leaf = fields["Level"] == "0";
        rows.push_back({fields["SwitchName"], is_leaf, fields[is_leaf ? "Nodes" : "Switches"]});
    }
    return rows;
}

// Empty for the cluster's default.
std::string topology_of(const ClusterReport& cluster, std::string_view partitions) {
    const auto first = partitions.substr(0, partitions.find(','));
    for (const auto& each :
         std::span(cluster.partitions->partition_array, cluster.partitions->record_count)) {
        if (first.empty() ? (each.flags & PART_FLAG_DEFAULT) != 0 : text_of(each.name) == first)
            return text_of(esp_topology_name(&each));
    }
    return "";
}

Result<std::vector<SwitchSpec>> load_switches(const Inventory& inventory,
                                              const std::string& topology) {
    const auto rows =
        ESP_LIBSLURM_LISTS_SWITCHES ? switches_by_library() : switches_by_scontrol(topology);
    if (!rows) return tl::unexpected(rows.error());
    const auto& table = *rows;

    std::unordered_map<std::string, std::size_t> nodes;
    std::unordered_map<std::string, std::size_t> switches;
    for (std::size_t at = 0; at < inventory.nodes.size(); ++at)
        nodes[inventory.nodes[at].name] = at;
    for (std::size_t at = 0; at < table.size(); ++at) switches[table[at].name] = at;

    std::vector<SwitchSpec> specs;
    for (const auto& each : table) {
        auto& spec = specs.emplace_back(SwitchSpec{each.name, {}, {}});
        const bool leaf = each.is_leaf;
        const auto& known = leaf ? nodes : switches;
        // The table repeats the file, with any names that Slurm went on to ignore.
        for (const auto& name : expand_hostlist(each.below).value_or(Names{})) {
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

Result<ClusterReport> load_cluster_report(std::string_view partition_names) {
    if (const auto reached = reach_controller(); !reached) return tl::unexpected(reached.error());
    ClusterReport cluster;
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
    cluster.particulars = particulars_of(cluster);
    for (const auto& node : std::span(nodes->node_array, nodes->record_count)) {
        cluster.load.push_back(load_of(node));
    }
    if (!ESP_SEVERAL_TOPOLOGIES && text_of(settings->topology_plugin) != "topology/tree")
        return cluster;
    auto switches = load_switches(cluster.inventory, topology_of(cluster, partition_names));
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
