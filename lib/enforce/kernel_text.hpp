// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <cstdint>
#include <filesystem>

#include "base/error.hpp"
#include "base/text.hpp"

// The files of /proc and of cgroups, which may vanish at any moment.

namespace espalier::enforce {

using Bytes = std::uint64_t;

// Empty if it cannot be read.
std::string kernel_text(const std::filesystem::path& file);

// False if the kernel refuses it, with the cause in errno.
bool write_kernel_text(const std::filesystem::path& file, std::string_view text);

// The word after `key`, on the line that starts with it.
std::string_view word_after(std::string_view text, std::string_view key);
std::optional<std::uint64_t> number_after(std::string_view text, std::string_view key);

}  // namespace espalier::enforce
