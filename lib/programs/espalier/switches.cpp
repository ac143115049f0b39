// SPDX-License-Identifier: GPL-2.0-or-later
#include "programs/espalier/switches.hpp"

#include <unordered_map>

#include "base/process.hpp"
#include "base/text.hpp"
#include "programs/espalier/controller.hpp"
#include "programs/espalier/hostlist.hpp"
#include "slurm/client/api.h"

namespace espalier::cli {
namespace {

struct SwitchRow {
    std::string name;
    bool is_leaf = true;
    std::string below;
};

struct SwitchTable {
    std::vector<SwitchRow> rows = {};
    bool is_of_another_kind = false;  // such as blocks
};

Result<SwitchTable> switches_by_library() {
    topo_info_response_msg_t* answer = nullptr;
    if (esp_load_topology(&answer) != SLURM_SUCCESS) return slurm_failure("list the switches");
    if (answer == nullptr) return SwitchTable{};
    const std::shared_ptr<topo_info_response_msg_t> owner(answer, slurm_free_topo_info_msg);
    std::uint32_t count = 0;
    const auto* first = esp_switch_table(answer, &count);
    SwitchTable table;
    for (const auto& each : std::span(first, count)) {
        table.rows.push_back({.name = text_of(each.name),
                              .is_leaf = each.level == 0,
                              .below = text_of(each.level == 0 ? each.nodes : each.switches)});
    }
    return table;
}

Result<SwitchTable> switches_by_scontrol(const std::string& topology) {
    unsetenv("SLURM_TOPO_LEN");
    std::vector<std::string> command{"scontrol", "show", "topology"};
    if (!topology.empty()) command.push_back(topology);
    const auto lines = lines_from(command);
    if (!lines) return failure(lines.error().message + "; it must be in PATH to list the switches");
    SwitchTable table;
    for (const auto& line : *lines) {
        std::map<std::string_view, std::string> fields;
        for (const auto word : split(line, ' ')) {
            const auto equals = word.find('=');
            fields[word.substr(0, equals)] = word.substr(equals + 1);
        }
        table.is_of_another_kind |=
            line.find("Name=") != line.npos && !fields.contains("SwitchName");
        if (!fields.contains("SwitchName")) continue;
        const bool is_leaf = fields["Level"] == "0";
        table.rows.push_back({.name = fields["SwitchName"],
                              .is_leaf = is_leaf,
                              .below = fields[is_leaf ? "Nodes" : "Switches"]});
    }
    return table;
}

std::vector<SwitchSpec> specs_of(std::span<const SwitchRow> table, const Inventory& inventory) {
    std::unordered_map<std::string, std::size_t> nodes;
    std::unordered_map<std::string, std::size_t> switches;
    for (std::size_t at = 0; at < inventory.nodes.size(); ++at)
        nodes[inventory.nodes[at].name] = at;
    for (std::size_t at = 0; at < table.size(); ++at) switches[table[at].name] = at;

    std::vector<SwitchSpec> specs;
    for (const auto& each : table) {
        auto& spec = specs.emplace_back(SwitchSpec{.name = each.name, .nodes = {}, .children = {}});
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

Result<Topology> load_live_topology(const Inventory& inventory, const std::string& name) {
    return (esp_library_lists_switches() ? switches_by_library() : switches_by_scontrol(name))
        .map([&](const SwitchTable& table) {
            return Topology{.switches = specs_of(table.rows, inventory),
                            .is_flat = table.rows.empty() && !table.is_of_another_kind};
        });
}

}  // namespace espalier::cli
