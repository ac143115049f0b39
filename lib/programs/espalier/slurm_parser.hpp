// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include "base/error.hpp"
#include "conf/conf_file.hpp"
#include "conf/parser_answer.hpp"

// Asking Slurm's own parser, which runs in espalier-parser. Nothing here reaches a daemon.

namespace espalier::cli {

// All that slurmctld would say at its start on this host, but for gres.conf. These three fail only
// if the parser cannot be run.
Result<ParserAnswer> parse_as_at_start(const ConfFile& conf);

// The nodes and partitions, wherever the file is from: see portable_text(). `added` are lines that
// replace those with the same keys.
Result<ParserAnswer> parse_portably(const ConfFile& conf,
                                    const std::function<bool(const ConfLine&)>& left_out,
                                    const Names& added = {});

// gres.conf, read once for each of these nodes.
Result<ParserAnswer> parse_gres_conf(const ConfFile& conf, const Names& nodes);

// What the parser found in slurm.conf itself, without the rules that slurmctld applies after it.
Findings findings_in_slurm_conf(const ConfFile& conf, const ParserAnswer& answer);

}  // namespace espalier::cli
