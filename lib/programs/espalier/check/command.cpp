// SPDX-License-Identifier: GPL-2.0-or-later
#include "programs/espalier/check/command.hpp"

#include <fmt/core.h>

#include "base/text.hpp"
#include "programs/espalier/check/containment.hpp"
#include "programs/espalier/check/policy_check.hpp"
#include "programs/espalier/check/slurm_files.hpp"
#include "programs/espalier/check/topology_check.hpp"
#include "programs/espalier/findings_report.hpp"
#include "programs/espalier/input.hpp"
#include "programs/espalier/site_policy.hpp"
#include "programs/espalier/terminal.hpp"

namespace espalier::cli {
namespace {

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

bool libslurm_takes(const ConfFile& conf) {
    return parse_as_at_start(conf).value_or(ParserAnswer{}).is_complete();
}

// Files that are named are checked against slurm.conf where there is one, but it is not itself.
Findings check_files(const Call& call) {
    std::optional<ConfFile> found;
    if (const auto path = find_slurm_conf()) found = read_slurm_conf(*path, reader_support());
    const auto* conf = found && found->is_readable() ? &*found : nullptr;
    Findings findings;
    if (const auto path = call.value("topology"))
        findings.append(check_named_topology(*path, conf));
    const auto path = call.value("config");
    if (!path) return findings;
    const auto cluster = conf != nullptr ? cluster_in_spite_of_mistakes(*conf) : std::nullopt;
    const auto [policy, in_policy] = check_policy(*path, true, conf, cluster);
    findings.append(in_policy);
    if (conf != nullptr && !cluster) {
        findings.warn({.file = *path, .line = 1},
                      "the file was not checked against the nodes, since Slurm cannot read "
                      "slurm.conf; run 'espalier check'");
    }
    // With an error in slurm.conf, libslurm would end the program.
    if (cluster && policy && !policy->pools.empty() && libslurm_takes(*conf))
        findings.append(check_queue(*path, *policy));
    return findings;
}

Findings check_all(const ConfFile& conf, const Call& call, std::optional<std::uint32_t> upgrade) {
    if (!conf.is_readable()) return conf.findings;
    const auto wiring = check_wiring(conf, upgrade).findings;
    auto [findings, cluster] = judge_slurm_files(conf);
    // Of two errors in PluginDir, the wiring's has the whole line to write.
    if (const auto folders = conf["PluginDir"];
        !folders.text.empty() && wiring.lines_with_errors().contains(folders.where))
        findings.drop_errors_on(folders.where);
    findings.append(wiring);
    // With any of those errors, libslurm might end the program.
    const bool may_ask = findings.errors() == 0;
    const auto containment = check_containment(conf);
    findings.append(containment.findings);
    findings.append(check_pam(call.value("pam-dir").value_or("/etc/pam.d"), containment.memory));
    const auto path = conf.beside(policy_name);
    const auto [policy, found] = check_policy(path, false, &conf, cluster);
    findings.append(found);
    if (may_ask && policy && !policy->pools.empty()) findings.append(check_queue(path, *policy));
    return findings;
}

Status report(const Findings& findings, bool as_json) {
    if (as_json) {
        print_json(Fields{{"ok", findings.errors() == 0},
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
        return report(check_all(read_slurm_conf(path, reader_support()), call, upgrade),
                      call.json());
    });
}

}  // namespace

Command check_command() {
    return {
        .name = "check",
        .summary =
            "Check the cluster's files, or just the named ones, before the controller reads them",
        .examples = {{"check", "Check slurm.conf and all that belongs to it"},
                     {"check --config new.yaml", "Try a policy against the nodes and the queue"},
                     {"check --slurm-version 24.11.6",
                      "Would the plugins load after this upgrade?"}},
        .options = {{"topology", "FILE", "Check only this topology.conf or topology.yaml"},
                    {"config", "FILE", "Check only this espalier.yaml"},
                    {"slurm-version", "X.Y.Z",
                     "Check the plugins against this Slurm, not the installed one"},
                    {"pam-dir", "DIR", "Where PAM's files are (default: /etc/pam.d)"},
                    json_option()},
        .run = check};
}

}  // namespace espalier::cli
