// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

// Slurm's own files, read without libslurm, which ends the program at the first mistake.

#include <deque>
#include <map>
#include <memory>

#include "conf/finding.hpp"
#include "reserve/particulars.hpp"
#include "reserve/queueing.hpp"
#include "topology/idle_cluster.hpp"

namespace espalier::cli {

struct ConfValue {
    std::string text;
    FileLine where;
};

// The lines of a file like cgroup.conf, by key in lower case. The last of a key counts.
struct ConfFile {
    std::filesystem::path path;
    std::map<std::string, ConfValue> values;
    Findings findings;
    bool readable = true;

    // For a key that is missing: no text, and the file's first line.
    ConfValue operator[](std::string_view key) const;
    // Whether a list with commas has this item, in any letter case, with or without "kind/".
    bool lists(std::string_view key, std::string_view item) const;
};

ConfFile read_conf_file(const std::filesystem::path& path);

// What Espalier needs to know of slurm.conf.
struct SlurmConf : ConfFile {
    Inventory inventory;
    Particulars particulars;
    std::vector<NodeSpec> specs;  // by NodeId
    std::vector<FileLine> node_lines;
    std::vector<std::uint32_t> line_of_node;  // by NodeId: a position in `node_lines`
    SchedulerSettings scheduler;
    std::string default_partition;
    std::shared_ptr<std::deque<std::string>> features;  // what `specs` point into

    std::filesystem::path beside(const char* name) const { return path.parent_path() / name; }
};

SlurmConf read_slurm_conf(const std::filesystem::path& path);

}  // namespace espalier::cli
