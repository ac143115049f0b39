// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "topology/fabric.hpp"
#include "topology/request.hpp"

namespace espalier {

// Why no switch up to some level can hold a request.
struct Shortfall {
    enum class Of { required_nodes, nodes, cpus, gpus, cpus_with_gpus };

    Of of = Of::nodes;
    std::uint64_t asked = 0;
    std::uint64_t offered = 0;  // by the switch that comes closest
    std::optional<SwitchId> closest;
    std::uint32_t on_nodes = 0;  // the request's limit on nodes, if that holds the offer down
};

// Unset if the request fits.
std::optional<Shortfall> find_shortfall(const Fabric& fabric, std::span<const Candidate> candidates,
                                        const Request& request, unsigned max_level);

// "5 nodes do not fit `where`; the largest, A, has 4 nodes"
std::string describe(const Shortfall& shortfall, const Fabric& fabric, std::string_view where);

}  // namespace espalier
