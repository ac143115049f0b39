// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include "conf/ibnetdiscover.hpp"
#include "conf/reader_support.hpp"

namespace espalier {

struct ImportedSwitch {
    std::string name;
    unsigned level = 1;
    Names nodes = {};
    Names switches = {};
};

struct Import {
    std::vector<ImportedSwitch> switches;  // from the leaves up; none if no host was found
    Names warnings;
};

// Cables have no direction, and topology.conf has. A switch with hosts is a leaf, and any other is
// above its neighbours that are nearer to a host. Every switch of the result is a real one.
Import import_fabric(const std::vector<Device>& devices, const Names& adapter_patterns,
                     const ReaderSupport& support);

}  // namespace espalier
