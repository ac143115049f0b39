// SPDX-License-Identifier: GPL-2.0-or-later
#include "programs/espalier/check/topology_check.hpp"

#include <fmt/format.h>

#include <unordered_set>

#include "conf/parser_findings.hpp"
#include "conf/tree_checks.hpp"
#include "programs/espalier/hostlist.hpp"
#include "programs/espalier/input.hpp"

namespace espalier::cli {
namespace {

using NameSet = std::unordered_set<std::string_view>;

void find_loose_nodes(const NameSet& cabled, const ConfFile& conf, Findings& findings) {
    std::map<FileLine, Names> loose;
    for (const auto& [name, where] : conf.node_lines) {
        if (!cabled.contains(name)) loose[where].push_back(name);
    }
    for (auto& [where, names] : loose) {
        std::ranges::sort(names, in_natural_order);
        findings.warn(where,
                      fmt::format("no switch lists {}, so Slurm cannot combine that with other "
                                  "nodes; add it to a leaf",
                                  describe_nodes(names, reader_support())));
    }
}

void find_unknown_nodes(const TopologyFile& tree, const ConfFile& conf, Findings& findings) {
    NameSet named;
    for (std::size_t at = 0; at < tree.switches.size(); ++at) {
        Names unknown;
        for (const auto node : tree.switches[at].nodes) {
            const auto& name = tree.nodes[index_of(node)];
            if (!conf.node_lines.contains(name) && named.insert(name).second)
                unknown.push_back(name);
        }
        if (unknown.empty()) continue;
        findings.warn(tree.defined_at[at],
                      fmt::format("slurm.conf does not define {}; correct or remove that",
                                  describe_nodes(unknown, reader_support())));
    }
}

// `nodes` are those of the parser, which knows where Topology= hangs one.
Findings compare_nodes(const TopologyYaml& file, const ConfFile& conf,
                       std::span<const ParserRecord> nodes) {
    Findings findings;
    for (const auto& each : file.topologies) find_unknown_nodes(each.tree, conf, findings);
    // Of several, each may serve just the nodes of its partitions.
    if (file.topologies.size() != 1 || file.topologies[0].tree.nodes.empty()) return findings;
    const auto& listed = file.topologies[0].tree.nodes;
    NameSet cabled(listed.begin(), listed.end());
    for (const auto& node : nodes) {
        if (!node.text("topology").empty()) cabled.insert(node.text("name"));
    }
    find_loose_nodes(cabled, conf, findings);
    return findings;
}

// So that a message of Slurm's finds the line of the switch or topology that it names.
ConfFile as_conf_file(const std::filesystem::path& path, const TopologyYaml& yaml) {
    ConfFile file{.path = path, .findings = yaml.findings};
    const auto add = [&](const FileLine& where, const std::string& name) {
        file.lines.push_back({.where = where, .settings = {{.key = "", .value = name}}});
    };
    for (const auto& [name, kind, where, tree] : yaml.topologies) {
        add(where, name);
        for (std::size_t at = 0; at < tree.switches.size(); ++at)
            add(tree.defined_at[at], tree.switches[at].name);
    }
    return file;
}

Findings check_yaml(const std::filesystem::path& path, const ConfFile& conf,
                    const ParserAnswer& at_start, const ParserAnswer& tables) {
    const auto yaml = read_topology_yaml(path, reader_support());
    auto readings = at_start.readings_of("topology.yaml");
    // Slurm stops at its first mistake, and the reader's own findings say more about trees.
    for (auto& each : readings) {
        if (!each.accepted && yaml.findings.errors() > 0) each.log.clear();
        std::erase_if(each.log,
                      [](auto& line) { return line.level == LoggedLine::Level::warning; });
    }
    auto findings = readings.empty()
                        ? yaml.findings
                        : findings_of_readings(as_conf_file(path, yaml), readings, "slurmctld");
    findings.append(compare_nodes(yaml, conf, tables.all("node")));
    return findings;
}

Findings check_conf(const ConfFile& conf, const ParserAnswer& at_start,
                    const ParserAnswer& tables) {
    const auto path = conf.beside("topology.conf");
    const auto readings = at_start.readings_of("topology.conf");
    if (conf.lists("TopologyPlugin", "tree")) {
        const auto file = as_only_topology(read_topology_conf(path, reader_support()));
        auto findings = file.findings;
        findings.append(compare_nodes(file, conf, tables.all("node")));
        return findings;
    }
    const auto says_nothing = [](const Reading& each) { return each.accepted && each.log.empty(); };
    if (std::ranges::all_of(readings, says_nothing)) return {};
    return findings_of_readings(read_conf_file(path, reader_support()), readings, "slurmctld");
}

}  // namespace

Findings check_topology_beside(const ConfFile& conf, const ParserAnswer& at_start,
                               const ParserAnswer& tables) {
    if (const auto yaml = topology_yaml_in(conf.path.parent_path()))
        return check_yaml(*yaml, conf, at_start, tables);
    auto findings = check_conf(conf, at_start, tables);
    const auto unread = conf.beside("topology.yaml");
    if (std::error_code missing; std::filesystem::exists(unread, missing)) {
        findings.warn({.file = unread, .line = 1},
                      "only Slurm 25.05 and later read this file; until then keep the tree in "
                      "topology.conf, and check this one with --topology");
    }
    return findings;
}

Findings check_named_topology(const std::string& path, const ConfFile* conf) {
    const auto file = read_topologies(path);
    auto findings = file.findings;
    if (conf != nullptr) findings.append(compare_nodes(file, *conf, {}));
    return findings;
}

}  // namespace espalier::cli
