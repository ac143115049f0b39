// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <string_view>

#include "reserve/inventory.hpp"

namespace espalier {

struct AmongMatch {
    std::vector<bool> nodes;  // by NodeId
    std::string problem;      // with the first part that could not be read; the others still count
};

// Reads --among: hostlists and * patterns, joined by |.
AmongMatch match_among(std::string_view list, const Inventory& inventory);

}  // namespace espalier
