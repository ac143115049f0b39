// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include "conf/conf_lines.hpp"
#include "topology/fabric.hpp"

namespace espalier {

// What a topology.conf says. Where `findings` has errors, it is what could be read.
struct TopologyFile {
    std::vector<SwitchSpec> switches;  // in the order of the file
    std::vector<FileLine> defined_at;  // of each switch
    Names nodes;                       // by NodeId, in the order of their first mention
    Findings findings;
};

inline constexpr std::size_t max_switches = 65535;  // Slurm numbers them in 16 bits
inline constexpr std::size_t max_nodes = 1'000'000;
inline constexpr std::size_t max_listed_names = 4'000'000;  // in all lists of a file

// Reads it as Slurm's topology/tree does. What Slurm rejects or silently loses is an error.
TopologyFile read_topology_conf(const std::string& path, const ReaderSupport& support);

// Likewise, from SwitchName lines. There must be one.
TopologyFile tree_of_lines(std::span<const ConfLine> lines, const ReaderSupport& support);

}  // namespace espalier
