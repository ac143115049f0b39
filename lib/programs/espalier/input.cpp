// SPDX-License-Identifier: GPL-2.0-or-later
#include "programs/espalier/input.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <cstring>

#include "base/suggest.hpp"
#include "programs/espalier/hostlist.hpp"
#include "programs/espalier/terminal.hpp"
#include "slurm/client/api.h"
#include "slurm/client/files.h"

namespace espalier::cli {
namespace {

tl::unexpected<std::string> cannot_read() {
    return tl::unexpected(
        fmt::format("cannot read it ({}); check its path and permissions", std::strerror(errno)));
}

std::string line_of_text(const Finding& finding, std::string_view label) {
    const auto& [file, line] = finding.where;
    return escaped(fmt::format("{}{}: {}{}", file, line > 0 ? fmt::format(":{}", line) : "", label,
                               finding.message));
}

tl::expected<std::string, std::string> read_all(int descriptor) {
    const auto too_large = tl::unexpected(
        fmt::format("it is larger than {} MiB, which is the limit; check that it is the right file",
                    max_input_bytes >> 20));
    struct stat status {};
    if (fstat(descriptor, &status) != 0) return cannot_read();
    if (static_cast<std::size_t>(status.st_size) > max_input_bytes) return too_large;
    std::string text;
    text.reserve(status.st_size);
    for (std::array<char, 65536> block{}; text.size() <= max_input_bytes;) {
        const auto got = read(descriptor, block.data(), block.size());
        if (got < 0) return cannot_read();
        text.append(block.data(), got);
        // Every reader refuses a NUL, so there is no need to see the rest.
        if (got == 0 || std::memchr(block.data(), 0, got) != nullptr) return text;
    }
    return too_large;
}

}  // namespace

tl::expected<Descriptor, std::string> open_input(const std::string& path) {
    // Opening a FIFO must not wait for a writer that may never come; reading must wait for data.
    Descriptor file(path == "-" ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0)
                                : open(path.c_str(), O_RDONLY | O_NONBLOCK | O_NOCTTY | O_CLOEXEC));
    if (!file) return cannot_read();
    if (path != "-") fcntl(file.get(), F_SETFL, 0);
    return file;
}

tl::expected<std::string, std::string> read_input(const std::string& path) {
    const auto file = open_input(path);
    if (!file) return tl::unexpected(file.error());
    return read_all(file->get());
}

const ReaderSupport& reader_support() {
    static const ReaderSupport support{
        .read_file = read_input,
        .expand =
            [](std::string_view hostlist) {
                return expand_hostlist(hostlist).map_error(
                    [](const Error& why) { return why.message; });
            },
        .compress = compress_hostlist,
        .suggest = suggest,
        .count = count_in_hostlist,
        .includes_from_top_folder = ESP_INCLUDES_FROM_TOP_FOLDER != 0,
        .max_switch_name = ESP_MAX_SWITCH_NAME,
        .switches_may_be_empty = esp_reads_topology_yaml(),
        .needs_a_switch = esp_reads_topology_yaml()};
    return support;
}

Result<std::filesystem::path> find_slurm_conf() {
    if (const char* named = std::getenv("SLURM_CONF")) {
        std::error_code ignored;
        if (access(named, R_OK) == 0 && std::filesystem::is_regular_file(named, ignored))
            return named;
        return failure(
            fmt::format("SLURM_CONF names {}, which is not a readable file; correct or unset it",
                        escaped(named)));
    }
    for (const char* usual :
         {"/etc/slurm/slurm.conf", "/run/slurm/conf/slurm.conf", "/usr/local/etc/slurm.conf"}) {
        if (access(usual, F_OK) == 0) return usual;
    }
    return failure("there is no /etc/slurm/slurm.conf; set SLURM_CONF to where it is");
}

std::optional<std::filesystem::path> topology_yaml_in(const std::filesystem::path& folder) {
    auto path = folder / "topology.yaml";
    std::error_code missing;
    if (!esp_reads_topology_yaml() || !std::filesystem::exists(path, missing)) return std::nullopt;
    return path;
}

TopologyYaml as_only_topology(TopologyFile tree) {
    TopologyYaml file{.topologies = {}, .findings = tree.findings};
    file.topologies.push_back(
        {.name = "default", .kind = "tree", .where = {}, .tree = std::move(tree)});
    return file;
}

TopologyYaml read_topologies(const std::string& path) {
    // A pipe can be read only once.
    auto text = read_input(path);
    // Slurm would start, but this is what a failed 'import >FILE' leaves behind.
    if (text && text->empty())
        text = tl::unexpected<std::string>("the file is empty; check what wrote it");
    auto support = reader_support();
    support.read_file = [&](const std::string& name) {
        return name == path ? text : read_input(name);
    };
    const auto extension = std::filesystem::path(path).extension();
    if (extension == ".yaml" || extension == ".yml" || (text && looks_like_yaml(*text)))
        return read_topology_yaml(path, support);
    return as_only_topology(read_topology_conf(path, support));
}

Result<TopologyFile> load_topology(const std::string& path) {
    auto file = read_topologies(path);
    if (file.findings.errors() > 0) return as_failure(file.findings.first_error());
    for (auto& each : file.topologies) {
        if (!each.tree.switches.empty()) return std::move(each.tree);
    }
    return as_failure({.where = {.file = path, .line = 1},
                       .message = "the file defines no switch; give one that has a tree"});
}

std::string describe(const Finding& finding) {
    constexpr std::array labels{"error: ", "warning: ", "note: "};
    return line_of_text(finding, labels.at(static_cast<int>(finding.severity)));
}

tl::unexpected<Error> as_failure(const Finding& finding) {
    return failure(line_of_text(finding, ""));
}

}  // namespace espalier::cli
