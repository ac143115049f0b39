// SPDX-License-Identifier: GPL-2.0-or-later
#include "programs/espalier/check/slurm_files.hpp"

#include <fmt/format.h>

#include "base/suggest.hpp"
#include "base/text.hpp"
#include "conf/parser_findings.hpp"
#include "programs/espalier/check/gres_check.hpp"
#include "programs/espalier/check/plugin_files.hpp"
#include "programs/espalier/check/topology_check.hpp"
#include "programs/espalier/input.hpp"
#include "programs/espalier/parsed_cluster.hpp"
#include "programs/espalier/version.hpp"
#include "slurm/client/files.h"

namespace espalier::cli {
namespace {

namespace fs = std::filesystem;

// The plugins of one kind in some folders, by their types, as in "select/linear".
std::multimap<std::string, fs::path> plugins_in(std::string_view folders, std::string_view kind) {
    std::multimap<std::string, fs::path> plugins;
    const auto start = fmt::format("{}_", kind);
    for (const auto folder : split(folders, ':')) {
        std::error_code unreadable;
        for (const auto& entry : fs::directory_iterator(folder, unreadable)) {
            const auto name = entry.path().stem().native();
            if (entry.path().extension() == ".so" && name.starts_with(start))
                plugins.emplace(fmt::format("{}/{}", kind, name.substr(start.size())),
                                entry.path());
        }
    }
    return plugins;
}

// Unset if Slurm would load it.
std::optional<std::string> why_not_loaded(const std::string& type, const std::string& folders) {
    // Slurm makes the file's name by turning each '/' into '_'.
    auto name = type + ".so";
    std::ranges::replace(name, '/', '_');
    std::optional<std::string> cause;
    for (const auto folder : split(folders, ':')) {
        const auto file = fs::path(folder) / name;
        const auto built = plugin_version(file);
        if (built && esp_loads_plugin_built_for(*built)) return std::nullopt;
        if (!built || cause) continue;
        cause = fmt::format("{} was built for Slurm {}; rebuild it for this one", file.native(),
                            slurm_version_text(*built));
    }
    if (cause) return cause;
    Names others;
    for (const auto& each : plugins_in(folders, split(type, '/').front())) {
        if (others.empty() || others.back() != each.first) others.push_back(each.first);
    }
    return fmt::format("no folder of PluginDir has the plugin {}; install it, or {}", excerpt(type),
                       others.empty() ? "correct the name" : suggest(type, others));
}

Findings check_plugins(const ConfFile& conf, const ParserAnswer& answer) {
    Findings findings;
    for (const auto& plugin : answer.all("plugin")) {
        const auto& type = plugin.text("type");
        const auto setting = conf[plugin.text("key")];
        // The wiring covers Espalier's own, and a PluginDir that lacks Slurm's defaults.
        if (type == "job_submit/espalier" || setting.text.empty()) continue;
        const auto cause = why_not_loaded(type, plugin.text("folders"));
        if (!cause) continue;
        findings.add({.severity = plugin.number("is_optional") != 0 ? Finding::Severity::warning
                                                                    : Finding::Severity::error,
                      .where = setting.where,
                      .message = *cause});
    }
    return findings;
}

Findings check_cgroup_conf(const ConfFile& conf, const ParserAnswer& answer) {
    const auto path = conf.beside("cgroup.conf");
    if (std::error_code missing; !fs::exists(path, missing)) return {};
    const auto file = read_conf_file(path, reader_support());
    const auto readings = answer.readings_of("cgroup.conf");
    if (readings.empty()) return file.findings;
    return findings_of_readings(file, readings, "slurmctld");
}

// A setting with a mistake is left out, so that the rest can still be checked. A node or a
// partition is not: all that names it would seem wrong too.
Result<ParserAnswer> parse_without_mistakes(const ConfFile& conf, const Findings& findings) {
    const auto wrong = findings.lines_with_errors();
    auto answer = parse_portably(conf, [&](const ConfLine& line) {
        const auto& first = line.settings[0];
        return wrong.contains(line.where) && !first.is("NodeName") && !first.is("NodeSet") &&
               !first.is("PartitionName");
    });
    if (answer) answer->keep_only_faults_of_nodes_and_partitions();
    return answer;
}

SlurmVerdict unjudged(const ConfFile& conf, const Error& why) {
    SlurmVerdict verdict{.findings = conf.findings};
    verdict.findings.warn({.file = conf.path, .line = 1},
                          "only the syntax of this file was checked: " + why.message);
    return verdict;
}

}  // namespace

SlurmVerdict judge_slurm_files(const ConfFile& conf) {
    if (!conf.is_readable() || !conf.is_safe_to_parse()) return {.findings = conf.findings};
    const auto at_start = parse_as_at_start(conf);
    if (!at_start) return unjudged(conf, at_start.error());
    SlurmVerdict verdict{.findings = findings_in_slurm_conf(conf, *at_start)};
    auto& findings = verdict.findings;
    const bool may_retry = at_start->all("settings").empty() && conf.coverage == Coverage::whole;
    const auto tables =
        may_retry ? parse_without_mistakes(conf, findings).value_or(ParserAnswer{}) : *at_start;
    findings.append(findings_of_rules(conf, tables));
    findings.append(check_plugins(conf, *at_start));
    findings.append(check_cgroup_conf(conf, *at_start));
    if (tables.is_complete()) verdict.cluster = cluster_of(tables, conf).facts;
    if (at_start->is_complete()) findings.append(check_gres_conf(conf, *at_start));
    findings.append(check_topology_beside(conf, *at_start, tables));
    return verdict;
}

std::optional<ClusterFacts> cluster_in_spite_of_mistakes(const ConfFile& conf) {
    if (!conf.is_readable() || !conf.is_safe_to_parse()) return std::nullopt;
    auto answer = parse_without_mistakes(conf, conf.findings);
    if (answer && !answer->is_complete())
        answer = parse_without_mistakes(conf, findings_in_slurm_conf(conf, *answer));
    if (!answer || !answer->is_complete()) return std::nullopt;
    return cluster_of(*answer, conf).facts;
}

}  // namespace espalier::cli
