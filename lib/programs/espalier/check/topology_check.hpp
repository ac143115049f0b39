// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include "programs/espalier/slurm_parser.hpp"

namespace espalier::cli {

// The topology.yaml or topology.conf that the controller would read. `at_start` has Slurm's verdict
// on it, and `tables` the nodes.
Findings check_topology_beside(const ConfFile& conf, const ParserAnswer& at_start,
                               const ParserAnswer& tables);

// A file of either kind that was named on the command line; against the nodes of `conf`, if given.
Findings check_named_topology(const std::string& path, const ConfFile* conf);

}  // namespace espalier::cli
