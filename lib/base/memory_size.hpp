// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <cstdint>
#include <string_view>

#include "base/error.hpp"

namespace espalier {

// A size as Slurm writes it, in its megabytes of 2^20 bytes: 2048, 512M, 2G. Kilobytes round up.
Result<std::uint64_t> parse_memory_mb(std::string_view text);

}  // namespace espalier
