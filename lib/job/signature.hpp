// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <string_view>

namespace espalier {

// Each of Espalier's lines in a job's SystemComment starts with this.
inline constexpr std::string_view comment_signature = "espalier: ";

}  // namespace espalier
