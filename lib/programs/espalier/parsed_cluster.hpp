// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include "conf/conf_file.hpp"
#include "conf/parser_answer.hpp"
#include "programs/espalier/cluster_files.hpp"

namespace espalier::cli {

// From a complete answer, and the files beside slurm.conf. A tree that cannot be read is empty.
OfflineCluster cluster_of(const ParserAnswer& answer, const ConfFile& conf);

}  // namespace espalier::cli
