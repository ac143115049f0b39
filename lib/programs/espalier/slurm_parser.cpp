// SPDX-License-Identifier: GPL-2.0-or-later
#include "programs/espalier/slurm_parser.hpp"

#include <fmt/format.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/process.hpp"
#include "base/text.hpp"
#include "conf/parser_findings.hpp"
#include "programs/espalier/check/plugin_files.hpp"
#include "programs/espalier/input.hpp"

namespace espalier::cli {
namespace {

constexpr const char* library = "libslurmfull.so";

Result<std::filesystem::path> folder_of_library(const ConfFile& conf) {
    std::vector<std::filesystem::path> folders;
    if (const auto stock = stock_plugin_folder()) folders.push_back(*stock);
    const auto listed = conf["PluginDir"].text;
    for (const auto folder : split(listed, ':')) folders.emplace_back(folder);
    for (const auto& folder : folders) {
        std::error_code missing;
        if (folder.is_absolute() && std::filesystem::exists(folder / library, missing))
            return folder;
    }
    return failure(fmt::format(
        "Slurm's parser, {}, is not among its plugins; install them on this host", library));
}

Result<ParserAnswer> ask(const ConfFile& conf, const std::string& text, const char* question,
                         const Names& nodes = {}) {
    const auto folder = folder_of_library(conf);
    if (!folder) return tl::unexpected(folder.error());
    std::vector<std::string> command{own_plugin_folder() / "espalier-parser", *folder, conf.path,
                                     text, question};
    command.insert(command.end(), nodes.begin(), nodes.end());
    const auto child = start(command);
    if (!child) return failure(child.error().message + "; reinstall Espalier");
    close(child->input);
    std::string output;
    for (const int stream : {child->output, child->errors}) {
        drain(stream, [&](std::string_view data) {
            output += data;
            return output.size() <= max_input_bytes;
        });
        close(stream);
    }
    waitpid(child->pid, nullptr, 0);
    auto answer = read_parser_answer(output);
    if (!answer.readings.empty()) return answer;
    return failure(fmt::format("cannot run Slurm's parser ({}); rebuild Espalier for this Slurm",
                               printable(split(output, '\n').front(), 300)));
}

// The text goes through a file that has no name on any disk.
Result<ParserAnswer> ask_about_copy(const ConfFile& conf,
                                    const std::function<bool(const ConfLine&)>& left_out,
                                    const Names& added, const char* question, const Names& nodes) {
    const auto folder = folder_of_library(conf);
    if (!folder) return tl::unexpected(folder.error());
    auto text = portable_text(conf, *folder, [&](const ConfLine& line) {
        const auto replaces = [&](const std::string& other) {
            return line.settings[0].is(other.substr(0, other.find('=')));
        };
        return left_out(line) || std::ranges::any_of(added, replaces);
    });
    for (const auto& line : added) text += line + '\n';
    const int copy = memfd_create("slurm.conf", MFD_CLOEXEC);
    auto answer = copy >= 0 && write_all(copy, text)
                      ? ask(conf, fmt::format("/proc/{}/fd/{}", getpid(), copy), question, nodes)
                      : failure("cannot hold a copy of slurm.conf; free some memory");
    if (copy >= 0) close(copy);
    return answer;
}

}  // namespace

Result<ParserAnswer> parse_as_at_start(const ConfFile& conf) {
    return ask(conf, conf.path, "start");
}

Result<ParserAnswer> parse_portably(const ConfFile& conf,
                                    const std::function<bool(const ConfLine&)>& left_out,
                                    const Names& added) {
    return ask_about_copy(conf, left_out, added, "tables", {});
}

Result<ParserAnswer> parse_gres_conf(const ConfFile& conf, const Names& nodes) {
    return ask_about_copy(
        conf, [](const ConfLine&) { return false; }, {}, "gres", nodes);
}

Findings findings_in_slurm_conf(const ConfFile& conf, const ParserAnswer& answer) {
    Names keys;
    for (const auto& each : answer.all("key")) keys.push_back(each.text("name"));
    return findings_of_readings(conf, answer.readings_of("slurm.conf"), "slurmctld", keys);
}

}  // namespace espalier::cli
