// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <ctime>
#include <unordered_set>

#include "schedule/wanted_shares.hpp"

namespace espalier::controller {

// The pending members of pools that lend, as of one second.
struct WaitingMembers {
    std::time_t second = 0;
    std::unordered_set<std::uint32_t> jobs = {};
    WantedShares wanted = {};
};

WaitingMembers find_waiting_members(const Cluster& cluster);

}  // namespace espalier::controller
