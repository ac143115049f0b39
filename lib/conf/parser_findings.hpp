// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include "conf/conf_file.hpp"
#include "conf/parser_answer.hpp"

// Slurm's parser gives the verdict, but seldom a line and never a remedy. These add them.

namespace espalier {

// Of Slurm's readings of `file`, together with the file's own findings. There are errors just if
// Slurm did not accept it. `daemon` names the one that would read it, and `keys` are those
// to suggest in place of an unknown one.
Findings findings_of_readings(const ConfFile& file, std::span<const Reading> readings,
                              std::string_view daemon, const Names& keys = {});

// The answer's faults as errors and its doubts as warnings, each on its line of slurm.conf.
Findings findings_of_rules(const ConfFile& slurm_conf, const ParserAnswer& answer);

}  // namespace espalier
