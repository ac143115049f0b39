// SPDX-License-Identifier: GPL-2.0-or-later
#include "programs/espalier/import.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <algorithm>

#include "base/text.hpp"
#include "conf/import.hpp"
#include "programs/espalier/hostlist.hpp"
#include "programs/espalier/input.hpp"
#include "programs/espalier/report.hpp"
#include "programs/espalier/terminal.hpp"

namespace espalier::cli {
namespace {

Names patterns_in(const Call& call) {
    auto text = call.value("adapters").value_or("");
    std::ranges::replace(text, '|', ',');
    Names patterns;
    for (const auto each : split(text, ',')) {
        if (!each.empty()) patterns.emplace_back(each);
    }
    return patterns;
}

void print(Import& fabric, bool as_json) {
    List records;
    for (auto& each : fabric.switches) {
        std::ranges::sort(each.nodes, in_natural_order);
        const bool is_leaf = each.switches.empty();
        const auto nodes = compress_hostlist(each.nodes);
        if (as_json) {
            records.emplace_back(Fields{{"name", each.name},
                                        {"level", each.level},
                                        {"nodes", is_leaf ? Value(nodes) : Value()},
                                        {"switches", each.switches}});
        } else if (is_leaf) {
            fmt::print("SwitchName={} Nodes={}\n", each.name, nodes);
        } else {
            fmt::print("SwitchName={} Switches={}\n", each.name, fmt::join(each.switches, ","));
        }
    }
    if (as_json) print_json(Fields{{"switches", records}, {"warnings", fabric.warnings}});
}

Result<Status> run(const Call& call) {
    const auto& path = call.values.at("FILE");
    const auto text = read_input(path);
    if (!text) return failure(fmt::format("{}: {}", path, text.error()));
    const auto devices = read_ibnetdiscover(*text, path);
    if (!devices) return as_failure(devices.error());
    auto fabric = import_fabric(*devices, patterns_in(call), reader_support());
    if (fabric.switches.empty()) {
        return failure(fmt::format(
            "{}: {}", path,
            call.has("adapters")
                ? "--adapters matches no adapter; give a name from the dump, such as 'mlx5_*'"
                : "no host is on any switch; check that they are up"));
    }
    print(fabric, call.json());
    for (const auto& warning : fabric.warnings) complain("warning: " + warning);
    return Status::ok;
}

}  // namespace

Command import_command() {
    const std::vector<Example> examples{
        {"import ibnetdiscover dump.txt >topology.conf", "Warnings say what was left out"},
        {"import ibnetdiscover --adapters 'mlx5_[0-3]' -",
         "Only the compute network, from a pipe"}};
    return {
        .name = "import",
        .summary = "Make a topology.conf from a description of the fabric",
        .examples = examples,
        .subcommands = {
            {.name = "ibnetdiscover",
             .summary = "From the output of ibnetdiscover",
             .examples = examples,
             .options =
                 {{"adapters", "PATTERN",
                   "Keep only adapters whose name or description matches; globs, joined by | or ,"},
                  json_option()},
             .positionals = {{"FILE", "The dump, or - for standard input"}},
             .run = run}}};
}

}  // namespace espalier::cli
