// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include "policy/policy.hpp"
#include "reserve/particulars.hpp"

namespace espalier {

// As in policy.hpp, for a caller that knows more of the site's inventory.
Result<Policy> parse_policy(std::string_view text, std::string_view file, const Site& site,
                            const Particulars& particulars);

}  // namespace espalier
