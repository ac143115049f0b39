// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include "conf/conf_file.hpp"

namespace espalier::cli {

// A line that a file lacks.
struct NeededLine {
    std::string file;
    std::string line;
    bool replaces = false;  // one with the same key
};

// KEY=VALUE, where the file now has that key or else in the file itself.
NeededLine needed_line(const ConfFile& file, const char* key, const std::string& value);

// A list with commas, less some items (in lower case, and without "kind/") and with one more last.
std::string edited_list(std::string_view list, const Names& removed, std::string_view added);

// How Espalier is wired into Slurm: what is wrong, and the lines that put it right.
struct Wiring {
    Findings findings;
    std::vector<NeededLine> needed;
};

// `slurm_version` is that of an upgrade to come; unset, the installed Slurm's.
Wiring check_wiring(const ConfFile& conf, std::optional<std::uint32_t> slurm_version);

}  // namespace espalier::cli
