// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <filesystem>

#include "base/descriptor.hpp"
#include "base/error.hpp"
#include "conf/topology_yaml.hpp"

// The files that commands are given, or find.

namespace espalier::cli {

inline constexpr std::size_t max_input_bytes = std::size_t{256} << 20;

// A file or a pipe; "-" is standard input. The error does not repeat the path.
tl::expected<Descriptor, std::string> open_input(const std::string& path);
tl::expected<std::string, std::string> read_input(const std::string& path);

// Real files, and the Slurm that the program was built for.
const ReaderSupport& reader_support();

// $SLURM_CONF, or else the usual places. Slurm's other files are beside it.
Result<std::filesystem::path> find_slurm_conf();

// The topology.yaml in that folder, if there is one and this Slurm reads it.
std::optional<std::filesystem::path> topology_yaml_in(const std::filesystem::path& folder);

// A topology.yaml or a topology.conf, told apart by what it holds.
TopologyYaml read_topologies(const std::string& path);
TopologyYaml as_only_topology(TopologyFile tree);

// For commands other than check: the file's default tree, or else its first. Fails with the first
// error, and leaves warnings in `findings`.
Result<TopologyFile> load_topology(const std::string& path);

// "FILE:LINE: SEVERITY: cause; remedy", escaped.
std::string describe(const Finding& finding);

// For a command that it stops. The severity goes without saying.
tl::unexpected<Error> as_failure(const Finding& finding);

}  // namespace espalier::cli
