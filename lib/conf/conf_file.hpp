// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <filesystem>
#include <map>

#include "conf/conf_lines.hpp"

// slurm.conf, gres.conf or cgroup.conf as it is written. What it means is for Slurm's own parser to
// say; this knows on which line each thing stands.

namespace espalier {

struct ConfValue {
    std::string text;
    FileLine where;
};

struct ConfFile {
    std::filesystem::path path;
    std::vector<ConfLine> lines = {};  // with those of included files
    Findings findings = {};            // about the syntax
    Coverage coverage = Coverage::whole;
    // Of a slurm.conf: for each node, the last NodeName line that names it.
    std::map<std::string, FileLine, std::less<>> node_lines = {};

    bool is_readable() const { return !lines.empty(); }
    bool is_safe_to_parse() const { return coverage != Coverage::endless; }

    // Of the last line that starts with the key. If there is none: no text, and the first line.
    ConfValue operator[](std::string_view key) const;
    // Whether a list with commas has this item, in any letter case, with or without "kind/".
    bool lists(std::string_view key, std::string_view item) const;

    std::filesystem::path beside(const char* name) const { return path.parent_path() / name; }
};

ConfFile read_conf_file(const std::filesystem::path& path, const ReaderSupport& support);

// Likewise, and checks its lists of nodes.
ConfFile read_slurm_conf(const std::filesystem::path& path, const ReaderSupport& support);

// A slurm.conf with the same meaning that Slurm's parser takes on any host: the users, folders and
// controllers that it names need not exist here. `left_out` chooses further lines to drop.
std::string portable_text(const ConfFile& slurm_conf, const std::filesystem::path& plugin_folder,
                          const std::function<bool(const ConfLine&)>& left_out);

}  // namespace espalier
