// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include "policy/policy.hpp"
#include "policy/yaml_value.hpp"

namespace espalier {

Result<void> read_memory(const yaml::Value& value, const Site& site, Policy& policy);

}  // namespace espalier
