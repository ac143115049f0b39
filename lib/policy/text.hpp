// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <string>
#include <string_view>

namespace espalier {

// Someone's text, safe for a log line or a terminal: control characters escaped, length capped.
std::string printable(std::string_view text);

}  // namespace espalier
