// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <string>
#include <string_view>

#include "base/error.hpp"

namespace espalier::cli {

// Someone's text, which stays text in SVG and in HTML.
std::string xml(std::string_view text, std::size_t length = 200);

// "-" is standard output.
Result<void> write_markup(const std::string& path, const std::string& markup);

}  // namespace espalier::cli
