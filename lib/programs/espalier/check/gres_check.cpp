// SPDX-License-Identifier: GPL-2.0-or-later
#include "programs/espalier/check/gres_check.hpp"

#include <fmt/format.h>

#include <set>

#include "conf/parser_findings.hpp"
#include "programs/espalier/hostlist.hpp"
#include "programs/espalier/input.hpp"
#include "slurm/client/api.h"

namespace espalier::cli {
namespace {

// Slurm reads the whole file anew for each.
constexpr std::size_t max_kinds_of_node = 64;

// For each node, the lines of gres.conf that name it.
using OwnLines = std::map<std::string, std::vector<const ConfLine*>, std::less<>>;

OwnLines own_lines_in(const ConfFile& file) {
    OwnLines lines;
    std::size_t listed = 0;
    for (const auto& line : file.lines) {
        if (!line.settings[0].is("NodeName") || listed > max_listed_names) continue;
        for (const auto& name : expand_hostlist(line.settings[0].value).value_or(Names{})) {
            lines[name].push_back(&line);
            ++listed;
        }
    }
    return lines;
}

bool is_cloud(const ParserRecord& node) {
    return (node.number("node_state") & NODE_STATE_CLOUD) != 0;
}

// One of each kind, cloud nodes first. Nodes are alike if the two files say the same of them.
Names sample_nodes(std::span<const ParserRecord> nodes, OwnLines& own) {
    Names sample;
    for (const bool in_cloud : {true, false}) {
        std::set<std::string> kinds;
        for (const auto& node : nodes) {
            if (is_cloud(node) != in_cloud) continue;
            auto kind = fmt::format("{} {} {} {}", node.text("cpus"), node.text("sockets"),
                                    node.text("cores"), node.text("gres"));
            for (const auto* line : own[node.text("name")]) {
                for (const auto& setting : std::span(line->settings).subspan(1))
                    kind += fmt::format(" {}={}", setting.key, setting.value);
                kind += '\n';
            }
            if (kinds.insert(std::move(kind)).second) sample.push_back(node.text("name"));
        }
    }
    return sample;
}

// Without the lines for other nodes, which a message about this one cannot mean.
ConfFile as_seen_by(const std::vector<const ConfLine*>& own, const ConfFile& file) {
    ConfFile seen{.path = file.path, .findings = file.findings, .coverage = file.coverage};
    std::ranges::copy_if(file.lines, std::back_inserter(seen.lines), [&](const ConfLine& line) {
        return !line.settings[0].is("NodeName") || std::ranges::count(own, &line) > 0;
    });
    return seen;
}

}  // namespace

Findings check_gres_conf(const ConfFile& conf, const ParserAnswer& tables) {
    const auto path = conf.beside("gres.conf");
    if (std::error_code missing; !std::filesystem::exists(path, missing)) return {};
    const auto file = read_conf_file(path, reader_support());
    if (!file.is_safe_to_parse()) return file.findings;
    auto own = own_lines_in(file);
    const auto nodes = tables.all("node");
    auto sample = sample_nodes(nodes, own);
    Findings findings;
    if (sample.size() > max_kinds_of_node) {
        findings.note({.file = path, .line = 1},
                      fmt::format("the file was checked for {} of its {} kinds of node; watch the "
                                  "others' slurmd when it starts",
                                  max_kinds_of_node, sample.size()));
        sample.resize(max_kinds_of_node);
    }
    const auto answer = parse_gres_conf(conf, sample).value_or(ParserAnswer{});
    std::set<std::pair<FileLine, std::string>> said;
    for (auto reading : answer.readings_of("gres.conf")) {
        const auto node = std::ranges::find(nodes, reading.node,
                                            [](const auto& each) { return each.text("name"); });
        const bool in_controller = node != nodes.end() && is_cloud(*node);
        // The parser poses as the controller, which cannot detect devices; a slurmd can.
        std::erase_if(reading.log, [&](const LoggedLine& line) {
            return !in_controller && line.text.starts_with("Cannot use AutoDetect");
        });
        const auto found = findings_of_readings(as_seen_by(own[reading.node], file),
                                                std::span(&reading, 1), "Slurm");
        for (auto each : found.all()) {
            if (!said.emplace(each.where, each.message).second) continue;
            if (!in_controller && each.severity == Finding::Severity::error) {
                each.severity = Finding::Severity::warning;
                each.message =
                    fmt::format("node {} will not come up: {}", reading.node, each.message);
            }
            findings.add(std::move(each));
        }
    }
    findings.append(findings_of_rules(conf, answer));
    return findings;
}

}  // namespace espalier::cli
