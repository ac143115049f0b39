// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <cstddef>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

#include "base/error.hpp"

namespace espalier {

// Up to `max_bytes` of a regular file; unset if there is nothing at `path`. Never waits for the
// other end of a FIFO or a device.
Result<std::optional<std::string>> read_file(const std::filesystem::path& path,
                                             std::size_t max_bytes);

// After a crash at any point, `path` holds either its old content or the new.
Result<void> replace_file(const std::filesystem::path& path, std::string_view content);

// Creates the file for its owner alone, if need be. After a crash only a part may be there.
Result<void> append_to_file(const std::filesystem::path& path, std::string_view content);

}  // namespace espalier
