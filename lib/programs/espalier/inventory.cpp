// SPDX-License-Identifier: GPL-2.0-or-later
#include "programs/espalier/inventory.hpp"

#include <fmt/format.h>
#include <pwd.h>

#include <algorithm>
#include <memory>
#include <set>
#include <unordered_map>

#include "base/text.hpp"
#include "programs/espalier/hostlist.hpp"
#include "schedule/node_gres.hpp"

namespace espalier::cli {

namespace {

using Ids = std::unordered_map<std::string, NodeId>;

std::vector<NodeId> known_among(const Names& names, const Ids& ids) {
    std::vector<NodeId> nodes;
    for (const auto& name : names) {
        if (const auto found = ids.find(name); found != ids.end()) nodes.push_back(found->second);
    }
    std::ranges::sort(nodes);
    nodes.erase(std::unique(nodes.begin(), nodes.end()), nodes.end());
    return nodes;
}

tl::expected<std::vector<NodeId>, std::string> all_in(const std::string& hostlist, const Ids& ids) {
    const auto names = expand_hostlist(hostlist);
    if (!names) return tl::unexpected(names.error().message);
    for (const auto& name : *names) {
        if (ids.contains(name)) continue;
        return tl::unexpected(
            fmt::format("{} '{}'; sinfo lists the nodes", no_such_node, printable(name)));
    }
    return known_among(*names, ids);
}

}  // namespace

void add_lookups(Inventory& inventory) {
    const auto ids = std::make_shared<Ids>();
    ids->reserve(inventory.nodes.size());
    for (std::uint32_t at = 0; at < inventory.nodes.size(); ++at) {
        ids->emplace(inventory.nodes[at].name, NodeId{at});
    }
    inventory.nodes_in = [ids](const std::string& hostlist) { return all_in(hostlist, *ids); };
    inventory.known_nodes_in = [ids](const std::string& hostlist) {
        return known_among(expand_hostlist(hostlist).value_or(Names{}), *ids);
    };
    inventory.user_id = [](const std::string& name) -> std::optional<std::uint32_t> {
        if (const auto* entry = getpwnam(name.c_str())) return entry->pw_uid;
        return parse_digits<std::uint32_t>(name);
    };
}

std::vector<NodeId> nodes_numbered(std::string_view ranges) {
    std::vector<NodeId> nodes;
    for (const auto number : numbers_in(ranges)) nodes.push_back(NodeId{number});
    return nodes;
}

void specialise_cores(Machine& machine, std::string_view cpu_list, std::uint32_t core_count,
                      bool from_start) {
    const auto cores = machine.sockets * machine.cores_per_socket;
    std::set<std::uint32_t> taken;
    if (!cpu_list.empty()) {
        for (const auto cpu : numbers_in(cpu_list)) {
            const auto core = cpu / machine.threads_per_core;
            if (core < cores) taken.insert(core);
        }
    } else {
        // Slurm takes the last core of each socket, from the last socket down, then the one before.
        for (std::uint32_t nth = 0; nth < std::min(core_count, cores); ++nth) {
            const auto turn = from_start ? nth : cores - 1 - nth;
            taken.insert(turn % machine.sockets * machine.cores_per_socket +
                         turn / machine.sockets);
        }
    }
    machine.specialised_cores.assign(taken.begin(), taken.end());
}

}  // namespace espalier::cli
