// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include "policy/policy.hpp"
#include "policy/yaml_value.hpp"

namespace espalier {

// Reads `placement:` into the policy's levels and placement rules.
Result<void> read_placement(const yaml::Value& section, const Site& site, Policy& policy);

}  // namespace espalier
