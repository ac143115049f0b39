// SPDX-License-Identifier: GPL-2.0-or-later
#include "programs/espalier/check/command.hpp"

#include <fmt/core.h>
#include <unordered_set>

#include "base/text.hpp"
#include "conf/tree_checks.hpp"
#include "programs/espalier/check/containment.hpp"
#include "programs/espalier/check/policy_check.hpp"
#include "programs/espalier/findings_report.hpp"
#include "programs/espalier/input.hpp"
#include "programs/espalier/site_policy.hpp"
#include "programs/espalier/terminal.hpp"

namespace espalier::cli {
namespace {

void compare_nodes(const TopologyFile& file, const SlurmConf& conf, Findings& findings) {
    std::unordered_set<std::string_view> cabled(file.nodes.begin(), file.nodes.end());
    std::map<std::uint32_t, Names> loose;  // by line
    for (std::size_t at = 0; at < conf.specs.size(); ++at) {
        const auto& name = conf.inventory.nodes[at].name;
        if (cabled.erase(name) == 0) loose[conf.line_of_node[at]].push_back(name);
    }
    for (const auto& [line, names] : loose) {
        findings.warn(
            conf.node_lines[line],
            fmt::format("no switch lists {}, so Slurm cannot combine that with other nodes; "
                        "add it to a leaf in topology.conf",
                        describe_nodes(names, reader_support())));
    }
    for (std::size_t at = 0; at < file.switches.size(); ++at) {
        Names unknown;
        for (const auto node : file.switches[at].nodes) {
            const auto& name = file.nodes[index_of(node)];
            if (cabled.erase(name) > 0) unknown.push_back(name);
        }
        if (unknown.empty()) continue;
        findings.warn(file.defined_at[at],
                      fmt::format("slurm.conf does not define {}; correct or remove that",
                                  describe_nodes(unknown, reader_support())));
    }
}

Findings check_topology(const std::string& path, const SlurmConf* conf) {
    auto file = read_topology_conf(path, reader_support());
    Findings findings;
    if (conf != nullptr && !file.nodes.empty()) compare_nodes(file, *conf, findings);
    file.findings.append(findings);
    return file.findings;
}

std::optional<std::uint32_t> parse_version(std::string_view text) {
    const auto parts = split(text, '.');
    std::uint32_t number = 0;
    for (const auto part : parts) {
        const auto value = parse_digits<std::uint8_t>(part);
        if (!value || parts.size() != 3) return std::nullopt;
        number = number << 8 | *value;
    }
    return number;
}

// Files that are named are checked against slurm.conf where there is one, but it is not itself.
Findings check_files(const Call& call) {
    std::optional<SlurmConf> site;
    if (const auto path = find_slurm_conf()) site = read_slurm_conf(*path);
    const auto* conf = site && site->readable ? &*site : nullptr;
    Findings findings;
    if (const auto path = call.value("topology")) findings.append(check_topology(*path, conf));
    if (const auto path = call.value("config")) {
        const auto [policy, found] =
            check_policy(*path, true, conf, conf ? check_containment(*conf).site : MemorySite{});
        findings.append(found);
        if (conf != nullptr && policy && !policy->pools.empty() && conf->findings.errors() == 0) {
            findings.append(check_queue(*path, *policy));
        }
    }
    return findings;
}

Findings check_site(const SlurmConf& conf, const Call& call, std::optional<std::uint32_t> upgrade) {
    auto findings = conf.findings;
    if (!conf.readable) return findings;
    findings.append(check_wiring(conf, upgrade).findings);
    // With any of those errors, libslurm might end the program.
    const bool may_ask = findings.errors() == 0;
    const auto containment = check_containment(conf);
    findings.append(containment.findings);
    findings.append(check_pam(call.value("pam-dir").value_or("/etc/pam.d"), containment.site));
    if (conf.lists("TopologyPlugin", "tree") && !has_topology_yaml(conf)) {
        findings.append(check_topology(conf.beside("topology.conf"), &conf));
    }
    const auto path = conf.beside(policy_name);
    const auto [policy, found] = check_policy(path, false, &conf, containment.site);
    findings.append(found);
    if (may_ask && policy && !policy->pools.empty()) findings.append(check_queue(path, *policy));
    return findings;
}

Status report(const Findings& findings, bool as_json) {
    if (as_json) {
        print_json(Record{{"ok", findings.errors() == 0},
                          {"errors", findings.errors()},
                          {"warnings", findings.warnings()},
                          {"findings", findings_as_list(findings)}});
    } else {
        print_findings(findings);
        if (findings.errors() == 0) fmt::print("no errors\n");
    }
    return findings.errors() == 0 ? Status::ok : Status::failed;
}

Result<Status> check(const Call& call) {
    const auto upgrade = parse_version(call.value("slurm-version").value_or(""));
    if (call.has("slurm-version") && !upgrade) {
        return wrong_call("--slurm-version takes a full version, such as 24.11.5");
    }
    if (call.has("topology") || call.has("config")) return report(check_files(call), call.json());
    return find_slurm_conf().map([&](const auto& path) {
        return report(check_site(read_slurm_conf(path), call, upgrade), call.json());
    });
}

}  // namespace

Command check_command() {
    return {
        .name = "check",
        .summary = "Check the site, or just the named files, before the controller reads them",
        .examples = {{"check", "Check slurm.conf and all that belongs to it"},
                     {"check --config new.yaml", "Try a policy against the nodes and the queue"},
                     {"check --slurm-version 24.11.6",
                      "Would the plugins load after this upgrade?"}},
        .options = {{"topology", "FILE", "Check only this topology.conf"},
                    {"config", "FILE", "Check only this espalier.yaml"},
                    {"slurm-version", "X.Y.Z",
                     "Check the plugins against this Slurm, not the installed one"},
                    {"pam-dir", "DIR", "Where PAM's files are (default: /etc/pam.d)"},
                    json_option()},
        .run = check};
}

}  // namespace espalier::cli
