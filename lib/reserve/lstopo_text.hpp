// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <string>
#include <string_view>
#include <tl/expected.hpp>

// hwloc's own XML reader expects just what lstopo writes. It refuses what editors add, and crashes
// on an object that lacks its sets, which would take the controller with it.

namespace espalier {

// The text as hwloc can safely be given it; or the cause why it cannot.
tl::expected<std::string, std::string> as_lstopo_writes(std::string_view xml);

// Of such a text: the 2 of <topology version="2.0">. The first format did not say.
int format_version_of(std::string_view xml);

}  // namespace espalier
