// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include "programs/espalier/slurm_parser.hpp"

namespace espalier::cli {

// slurmctld reads gres.conf only for cloud nodes. What would stop another node's slurmd is a
// warning. `tables` is complete.
Findings check_gres_conf(const ConfFile& conf, const ParserAnswer& tables);

}  // namespace espalier::cli
