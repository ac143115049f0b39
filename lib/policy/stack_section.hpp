// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include "mpi/rules.hpp"
#include "policy/yaml_value.hpp"

namespace espalier {

// The value of `stacks:`.
Result<std::vector<MpiStack>> read_stacks(const yaml::Value& section);

}  // namespace espalier
