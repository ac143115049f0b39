// SPDX-License-Identifier: GPL-2.0-or-later
#include "cli/check/command.hpp"

#include "cli/findings_report.hpp"
#include "cli/input.hpp"

namespace espalier::cli {
namespace {

Result<Status> check(const Call& call) {
    const auto conf = call.has("topology") ? "" : find_slurm_conf();
    if (!conf) return tl::unexpected(conf.error());
    const auto path = call.value("topology").value_or(conf->parent_path() / "topology.conf");
    const auto findings = read_topology_conf(path, surroundings()).findings;
    if (call.json()) {
        print_json(Record{{"findings", findings_as_list(findings)}});
    } else {
        print_findings(findings);
    }
    return findings.errors() == 0 ? Status::ok : Status::failed;
}

}  // namespace

Command check_command() {
    return {.name = "check",
            .summary = "Check a topology.conf",
            .examples = {{"check --topology new.conf", "Check a file before it is installed"}},
            .options = {{"topology", "FILE", "Check this topology.conf"}, json_option()},
            .run = check};
}

}  // namespace espalier::cli
