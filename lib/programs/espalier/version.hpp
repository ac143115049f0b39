// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <cstdint>
#include <string>

namespace espalier::cli {

// A SLURM_VERSION_NUMBER as people write it: 22.05.8.
std::string slurm_version_text(std::uint32_t number);

std::string version_line();

}  // namespace espalier::cli
