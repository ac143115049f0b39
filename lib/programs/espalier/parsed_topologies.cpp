// SPDX-License-Identifier: GPL-2.0-or-later
#include "programs/espalier/parsed_topologies.hpp"

#include <unordered_map>

#include "base/text.hpp"
#include "conf/topology_yaml.hpp"
#include "programs/espalier/input.hpp"

namespace espalier::cli {
namespace {

using Ids = std::unordered_map<std::string_view, NodeId>;

// Slurm passes over the nodes that slurm.conf lacks.
Topology topology_of(std::string_view kind, TopologyFile tree, const Ids& ids) {
    if (tree.findings.errors() > 0) tree.switches.clear();
    for (auto& each : tree.switches) {
        std::vector<NodeId> known;
        for (const auto node : each.nodes) {
            if (const auto found = ids.find(tree.nodes[index_of(node)]); found != ids.end())
                known.push_back(found->second);
        }
        std::ranges::sort(known);
        each.nodes = std::move(known);
    }
    return {.switches = std::move(tree.switches),
            .is_flat = kind.empty() || kind == "none" || kind == "default" || kind == "flat"};
}

// As topology_p_add_rm_node(): `path` ends in a leaf, and each switch that is new hangs under the
// one before it.
void hang_node(NodeId node, std::span<const std::string_view> path,
               std::vector<SwitchSpec>& switches) {
    std::optional<std::size_t> above;
    for (const auto name : path) {
        const std::size_t at =
            std::ranges::find(switches, name, &SwitchSpec::name) - switches.begin();
        if (at == switches.size()) {
            if (!above) return;
            switches[*above].children.push_back(at);
            switches.push_back({.name = std::string(name), .nodes = {}, .children = {}});
        }
        above = at;
    }
    if (above && switches[*above].children.empty()) switches[*above].nodes.push_back(node);
}

// A node with Topology=NAME:SWITCH,... is there and nowhere else.
void apply_node_settings(std::span<const ParserRecord> nodes, NamedTopologies& all) {
    const auto has_setting = [&](NodeId node) {
        return !nodes[index_of(node)].text("topology").empty();
    };
    for (auto& topology : all.topologies) {
        for (auto& each : topology.switches) std::erase_if(each.nodes, has_setting);
    }
    for (std::uint32_t number = 0; number < nodes.size(); ++number) {
        for (const auto item : split(nodes[number].text("topology"), ',')) {
            const auto parts = split(item, ':');
            const auto name = std::ranges::find(all.names, parts[0]);
            if (name == all.names.end()) continue;
            hang_node(NodeId{number}, std::span(parts).subspan(1),
                      all.topologies[name - all.names.begin()].switches);
        }
    }
    for (auto& topology : all.topologies) {
        for (auto& each : topology.switches) std::ranges::sort(each.nodes);
    }
}

}  // namespace

NamedTopologies topologies_of(const ParserAnswer& answer, const Inventory& inventory) {
    Ids ids;
    for (std::uint32_t at = 0; at < inventory.nodes.size(); ++at)
        ids.emplace(inventory.nodes[at].name, NodeId{at});
    NamedTopologies all;
    if (const auto yaml = topology_yaml_in(inventory.folder)) {
        for (auto& each : read_topology_yaml(*yaml, reader_support()).topologies) {
            all.names.push_back(each.name);
            all.topologies.push_back(topology_of(each.kind, std::move(each.tree), ids));
        }
        if (all.names.empty()) return {.names = {"default"}, .topologies = {Topology{}}};
    } else {
        const auto kind = split(answer.all("settings").front().text("topology_plugin"), '/').back();
        auto tree = kind == "tree"
                        ? read_topology_conf(inventory.folder / "topology.conf", reader_support())
                        : TopologyFile{};
        all = {.names = {"default"}, .topologies = {topology_of(kind, std::move(tree), ids)}};
    }
    apply_node_settings(answer.all("node"), all);
    return all;
}

}  // namespace espalier::cli
