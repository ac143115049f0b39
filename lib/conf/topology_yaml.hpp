// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include "conf/topology_conf.hpp"

// topology.yaml, which from Slurm 25.05 on takes the place of topology.conf.

namespace espalier {

struct NamedTopology {
    std::string name;
    std::string kind;  // tree, flat, block, ...
    FileLine where;
    TopologyFile tree = {};  // its findings are among the file's
};

struct TopologyYaml {
    std::vector<NamedTopology> topologies;  // the cluster's default first
    Findings findings;
};

inline constexpr std::size_t max_topology_yaml_bytes = std::size_t{16} << 20;

// As against a topology.conf.
bool looks_like_yaml(std::string_view text);

TopologyYaml read_topology_yaml(const std::string& path, const ReaderSupport& support);

}  // namespace espalier
