// SPDX-License-Identifier: GPL-2.0-or-later
#include "conf/conf_file.hpp"

#include <fmt/format.h>

#include <array>

#include "base/text.hpp"
#include "conf/topology_conf.hpp"

namespace espalier {
namespace {

constexpr std::array host_keys{"BackupAddr",  "BackupController", "ClusterName",
                               "ControlAddr", "ControlMachine",   "PluginDir",
                               "SlurmUser",   "SlurmctldHost",    "SlurmdUser"};

std::string as_written(const Setting& setting) {
    std::string value;
    for (const char c : setting.value) {
        if (c == '#' || c == '\\') value += '\\';
        value += c;
    }
    const bool needs_quotes = value.empty() || value.find_first_of(blanks) != value.npos;
    return fmt::format("{0}={1}{2}{1}", setting.key, needs_quotes ? "\"" : "", value);
}

// Slurm would expand them all before it looks at any.
void refuse_vast_lists(ConfFile& conf, const ReaderSupport& support) {
    std::uint64_t nodes = 0;
    for (const auto& line : conf.lines) {
        for (const auto& setting : line.settings) {
            if (!setting.is("NodeName") && !setting.is("Nodes") && !setting.is("DownNodes"))
                continue;
            const auto count = support.count(setting.value);
            if (setting.is("NodeName")) nodes += count;
            if (std::max(nodes, count) <= max_nodes) continue;
            conf.findings.error(
                line.where,
                fmt::format("more than {} nodes, which is the limit; check the ranges", max_nodes));
            conf.coverage = Coverage::endless;
            return;
        }
    }
}

void find_node_lines(ConfFile& conf, const ReaderSupport& support) {
    for (const auto& line : conf.lines) {
        const auto& first = line.settings[0];
        if (!first.is("NodeName") || lowercase(first.value) == "default") continue;
        auto names = support.expand(first.value);
        // Slurm takes some such lists, like n[01-04, for other names or for none.
        if (!names) conf.findings.error(line.where, names.error());
        for (auto& name : std::move(names).value_or(Names{}))
            conf.node_lines.insert_or_assign(std::move(name), line.where);
    }
}

}  // namespace

ConfValue ConfFile::operator[](std::string_view key) const {
    const auto last = std::find_if(lines.rbegin(), lines.rend(),
                                   [&](const ConfLine& line) { return line.settings[0].is(key); });
    if (last == lines.rend()) return {.text = "", .where = {.file = path, .line = 1}};
    return {.text = last->settings[0].value, .where = last->where};
}

bool ConfFile::lists(std::string_view key, std::string_view item) const {
    const auto list = lowercase((*this)[key].text);
    return std::ranges::any_of(split(list, ','),
                               [&](auto each) { return split(each, '/').back() == item; });
}

ConfFile read_conf_file(const std::filesystem::path& path, const ReaderSupport& support) {
    ConfFile file{.path = path};
    file.coverage = read_conf_lines(path, support, file.findings, [&](const ConfLine& line) {
        if (const auto cause = no_break_space_in(line)) file.findings.error(line.where, *cause);
        file.lines.push_back(line);
    });
    return file;
}

ConfFile read_slurm_conf(const std::filesystem::path& path, const ReaderSupport& support) {
    auto conf = read_conf_file(path, support);
    if (conf.lines.empty() && conf.findings.errors() == 0) {
        conf.findings.error({.file = path, .line = 1},
                            "the file has no settings; check that it is the right one");
    }
    refuse_vast_lists(conf, support);
    if (conf.is_safe_to_parse()) find_node_lines(conf, support);
    return conf;
}

std::string portable_text(const ConfFile& slurm_conf, const std::filesystem::path& plugin_folder,
                          const std::function<bool(const ConfLine&)>& left_out) {
    auto text = fmt::format("ClusterName=any\nSlurmctldHost=any\n{}\n",
                            as_written({.key = "PluginDir", .value = plugin_folder}));
    for (const auto& line : slurm_conf.lines) {
        const auto starts_line = [&](const char* key) { return line.settings[0].is(key); };
        if (std::ranges::any_of(host_keys, starts_line) || left_out(line)) continue;
        for (const auto& setting : line.settings) text += as_written(setting) + ' ';
        text += '\n';
    }
    return text;
}

}  // namespace espalier
