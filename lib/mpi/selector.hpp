// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <filesystem>
#include <optional>

#include "base/error.hpp"

// ~/.mpi-selector: the name of a user's usual stack, on a line of its own.

namespace espalier {

inline constexpr const char* selector_file = ".mpi-selector";

// The entry of spank_job_env in which the name reaches the controller.
inline constexpr const char* selector_variable = "ESPALIER_MPI_SELECTOR";

// The name in lower case; unset if the file is missing or names nothing. Call it as the file's
// owner.
Result<std::optional<std::string>> read_selector(const std::filesystem::path& file);

Result<std::optional<std::string>> parse_selector(std::string_view text, std::string_view file);

}  // namespace espalier
