// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include "policy/policy.hpp"
#include "programs/espalier/cluster.hpp"

// Reading espalier.yaml. Nothing here writes the saved copy.

namespace espalier::cli {

inline constexpr const char* policy_name = "espalier.yaml";
inline constexpr const char* saved_policy_name = "espalier.yaml.saved";

// A file that was named on the command line, taken on its own; it must exist.
Result<Policy> load_policy_file(const std::string& path);

// The espalier.yaml beside slurm.conf, or the defaults if there is none. Needs no controller.
Result<Policy> load_site_policy();

// The controller's saved copy where the caller can read it, else load_site_policy().
Result<Policy> load_policy_in_force(const ClusterReport& cluster);

}  // namespace espalier::cli
