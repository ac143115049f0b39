// SPDX-License-Identifier: GPL-2.0-or-later
#include "programs/espalier/check/command.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "conf/parser_findings.hpp"
#include "programs/espalier/check/containment.hpp"
#include "programs/espalier/check/plugin_files.hpp"
#include "programs/espalier/input.hpp"
#include "programs/espalier/report.hpp"
#include "programs/espalier/slurm_parser.hpp"
#include "programs/espalier/terminal.hpp"

namespace espalier::cli {
namespace {

// What would stop slurmctld once slurm.conf has these lines: cons_tres asks more than
// select/linear.
std::vector<Finding> obstacles_after(const ConfFile& conf, const std::vector<NeededLine>& needed) {
    Names added;
    for (const auto& each : needed) {
        if (each.line.starts_with("Select") || each.line.starts_with("Topology"))
            added.push_back(each.line);
    }
    if (!conf.is_safe_to_parse()) return {conf.findings.first_error()};
    const auto answer = parse_portably(
        conf, [](const ConfLine&) { return false; }, added);
    if (!answer) return {};
    auto findings = findings_in_slurm_conf(conf, *answer);
    findings.append(findings_of_rules(conf, *answer));
    auto errors = findings.all();
    std::erase_if(errors,
                  [](const Finding& each) { return each.severity != Finding::Severity::error; });
    return errors;
}

std::vector<std::string> steps_for(const ConfFile& conf, const std::vector<NeededLine>& needed) {
    if (needed.empty()) return {};
    std::vector<std::string> steps{
        fmt::format("Install Espalier under the same path on every host that reads slurm.conf: "
                    "Slurm's commands "
                    "fail where {} is missing.",
                    own_plugin_folder().native())};
    for (const auto& each : obstacles_after(conf, needed))
        steps.push_back("Mend this, or slurmctld will not start: " +
                        as_failure(each).value().message);
    if (conf.lists("SelectType", "linear")) {
        steps.emplace_back(
            "Under select/cons_tres jobs share nodes. To keep a partition's whole, give it "
            "OverSubscribe=EXCLUSIVE.");
    }
    const auto is_spank = [](const NeededLine& each) { return each.line.starts_with("required "); };
    if (!std::ranges::all_of(needed, is_spank)) {
        steps.emplace_back(
            "Change slurm.conf on every host. To watch first, write 'mode: observe' in "
            "espalier.yaml beside it.");
        steps.emplace_back(
            "Run 'espalier check', and restart slurmctld. Jobs stay; a reconfiguration "
            "is not enough.");
    }
    if (std::ranges::any_of(needed, is_spank)) {
        steps.emplace_back("Change plugstack.conf on the compute nodes, then on the submit hosts.");
    }
    steps.emplace_back("Run 'espalier check'.");
    return steps;
}

List as_list(const std::vector<NeededLine>& lines) {
    List list;
    for (const auto& [file, line, replaces] : lines) {
        list.emplace_back(Fields{{"file", file}, {"line", line}, {"replaces", replaces}});
    }
    return list;
}

// Lines that are not needed are comments, so that all of it can be pasted.
void print_lines(const std::vector<NeededLine>& lines, const char* indent) {
    std::string last_file;
    for (const auto& [file, line, replaces] : lines) {
        if (file != last_file) fmt::print("# {}\n", escaped(last_file = file));
        if (replaces) fmt::print("# in place of the present line:\n");
        fmt::print("{}{}\n", indent, escaped(line));
    }
}

Result<Status> setup(const Call& call) {
    const auto path = find_slurm_conf();
    if (!path) return tl::unexpected(path.error());
    const auto conf = read_slurm_conf(*path, reader_support());
    if (!conf.is_readable()) return as_failure(conf.findings.first_error());
    const auto wiring = check_wiring(conf, std::nullopt);
    const auto optional = check_containment(conf).needed;
    const auto steps = steps_for(conf, wiring.needed);
    if (call.json()) {
        print_json(Fields{{"needed", as_list(wiring.needed)},
                          {"for_memory", as_list(optional)},
                          {"steps", steps}});
        return Status::ok;
    }
    if (wiring.needed.empty())
        fmt::print("# This cluster has all the lines that Espalier needs.\n");
    print_lines(wiring.needed, "");
    if (!steps.empty()) fmt::print("\n# In this order:\n");
    for (std::size_t at = 0; at < steps.size(); ++at)
        fmt::print("# {}. {}\n", at + 1, escaped(steps[at]));
    if (optional.empty()) return Status::ok;
    fmt::print(
        "\n# Only for memory limits and containment. Drain the nodes first, and restart each "
        "slurmd.\n");
    print_lines(optional, "#   ");
    return Status::ok;
}

}  // namespace

Command setup_command() {
    return {.name = "setup",
            .summary =
                "Print the lines that this cluster still needs, and the order of rolling them out",
            .examples = {{"setup", "It changes nothing; SLURM_CONF names another slurm.conf"}},
            .options = {json_option()},
            .run = setup};
}

}  // namespace espalier::cli
