// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <filesystem>

#include "base/error.hpp"
#include "conf/topology_conf.hpp"

// The files that commands are given, or find.

namespace espalier::cli {

inline constexpr std::size_t max_input_bytes = std::size_t{256} << 20;

// A file or a pipe; "-" is standard input. The error does not repeat the path.
tl::expected<std::string, std::string> read_input(const std::string& path);

// Real files, and the Slurm that the program was built for.
const ReaderSupport& reader_support();

// $SLURM_CONF, or else the usual places. Other files of the site are beside it.
Result<std::filesystem::path> find_slurm_conf();

// For commands other than check: fails with the first error, and leaves warnings in `findings`.
Result<TopologyFile> load_topology(const std::string& path);

// "FILE:LINE: cause; remedy", escaped.
std::string describe(const Finding& finding);

}  // namespace espalier::cli
