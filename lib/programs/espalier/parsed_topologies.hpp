// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include "conf/parser_answer.hpp"
#include "conf/reader_support.hpp"
#include "schedule/cluster.hpp"

namespace espalier::cli {

struct NamedTopologies {
    Names names;
    std::vector<Topology> topologies;  // the cluster's default first; never empty
};

// From the topology.yaml or topology.conf in the inventory's folder, over its nodes.
NamedTopologies topologies_of(const ParserAnswer& answer, const Inventory& inventory);

}  // namespace espalier::cli
