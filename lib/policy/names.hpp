// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include "policy/policy.hpp"
#include "policy/yaml_value.hpp"

namespace espalier {

// The name as Slurm spells it. Slurm tells `gpu` from `GPU`, so another letter case is put right
// only where it can mean just one.
std::string spelt_as_known(const std::string& name, const std::vector<std::string>& known);

// A list of the site's partitions.
Result<std::vector<std::string>> read_partition_list(const yaml::Value& list, const Site& site);

}  // namespace espalier
