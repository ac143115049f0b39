// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include "policy/policy.hpp"
#include "policy/yaml_value.hpp"
#include "reserve/particulars.hpp"

namespace espalier {

Result<void> read_pools(const yaml::Value& value, const Site& site, const Particulars& particulars,
                        Policy& policy);
Result<void> read_exclusive(const yaml::Value& value, const Site& site, Policy& policy);

}  // namespace espalier
