// SPDX-License-Identifier: GPL-2.0-or-later
#include "reserve/among.hpp"

#include <fmt/format.h>
#include <fnmatch.h>

#include <algorithm>

namespace espalier {
namespace {

// Each is tried on every node, under the controller's locks.
constexpr std::ptrdiff_t max_stars = 64;

tl::expected<std::vector<NodeId>, std::string> match_part(const std::string& part,
                                                          const Inventory& inventory) {
    if (part.find('*') == std::string::npos) return inventory.nodes_in(part);
    if (part.find_first_of("[],") != std::string::npos) {
        return tl::unexpected(fmt::format(
            "'{}' mixes * with a hostlist; join the names and patterns with | instead", part));
    }
    std::vector<NodeId> nodes;
    for (std::uint32_t at = 0; at < inventory.nodes.size(); ++at) {
        const auto& name = inventory.nodes[at].name;
        if (!name.empty() && fnmatch(part.c_str(), name.c_str(), 0) == 0)
            nodes.push_back(NodeId{at});
    }
    return nodes;
}

}  // namespace

AmongMatch match_among(std::string_view list, const Inventory& inventory) {
    AmongMatch match{std::vector<bool>(inventory.nodes.size()), {}};
    if (std::ranges::count(list, '*') > max_stars) {
        match.problem =
            fmt::format("the list has more than {} stars; use fewer patterns", max_stars);
        return match;
    }
    while (!list.empty()) {
        const std::string part(list.substr(0, list.find('|')));
        list.remove_prefix(std::min(part.size() + 1, list.size()));
        const auto nodes = match_part(part, inventory);
        if (!nodes) {
            if (match.problem.empty()) match.problem = nodes.error();
            continue;
        }
        for (const auto node : *nodes) {
            if (index_of(node) < match.nodes.size()) match.nodes[index_of(node)] = true;
        }
    }
    return match;
}

}  // namespace espalier
