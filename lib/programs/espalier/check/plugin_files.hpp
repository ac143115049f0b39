// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>

namespace espalier::cli {

// The folder of the plugins that were installed with this program.
std::filesystem::path own_plugin_folder();

// Where the distribution, or a build from source, has Slurm's plugins.
std::optional<std::filesystem::path> stock_plugin_folder();

bool holds_espalier(const std::filesystem::path& folder);

// The SLURM_VERSION_NUMBER that a plugin was built for. It is read from the file, not loaded: a
// plugin for another Slurm may not load at all.
std::optional<std::uint32_t> plugin_version(const std::filesystem::path& file);

}  // namespace espalier::cli
