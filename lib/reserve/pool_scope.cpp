// SPDX-License-Identifier: GPL-2.0-or-later
#include "reserve/pool_scope.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/suggest.hpp"
#include "base/text.hpp"
#include "reserve/selectors.hpp"

namespace espalier {
namespace {

using Problems = std::vector<PoolProblem>;
using NodeSet = std::vector<bool>;  // by NodeId

void mark(NodeSet& set, const std::vector<NodeId>& nodes) {
    for (const auto node : nodes) {
        if (index_of(node) < set.size()) set[index_of(node)] = true;
    }
}

NodeSet in_partitions(const PoolSpec& pool, const Inventory& inventory, Problems& problems) {
    NodeSet set(inventory.nodes.size(), pool.partitions.empty());
    const std::string* unknown = nullptr;
    for (const auto& name : pool.partitions) {
        if (const auto found = inventory.partitions.find(name);
            found != inventory.partitions.end()) {
            mark(set, found->second);
        } else if (unknown == nullptr) {
            unknown = &name;
        }
    }
    if (unknown != nullptr) {
        std::vector<std::string> names;
        names.reserve(inventory.partitions.size());
        for (const auto& partition : inventory.partitions) names.push_back(partition.first);
        complain(pool, "partitions",
                 fmt::format("Slurm has no partition '{}'; {}", printable(*unknown),
                             suggest(*unknown, names)),
                 problems);
    }
    return set;
}

// A lack of nodes is no mistake where more may join the running cluster.
void complain_of_lack(const PoolSpec& pool, const std::string& key, const std::string& message,
                      const Particulars& particulars, PoolFindings& findings) {
    if (!particulars.nodes_may_join) return complain(pool, key, message, findings.problems);
    complain(pool, key,
             fmt::format("{} for now; dynamic nodes get the pool as they join, so correct this "
                         "only if none will",
                         split(message, ';').front()),
             findings.warnings);
}

NodeSet in_hostlist(const PoolSpec& pool, const std::string& hostlist, const Inventory& inventory,
                    const Particulars& particulars, PoolFindings& findings) {
    NodeSet set(inventory.nodes.size());
    if (const auto nodes = inventory.nodes_in(hostlist)) {
        mark(set, *nodes);
    } else {
        const auto message = "nodes: " + printable_path(nodes.error());
        if (nodes.error().starts_with(no_such_node)) {
            complain_of_lack(pool, "nodes", message, particulars, findings);
        } else {
            complain(pool, "nodes", message, findings.problems);
        }
        if (inventory.known_nodes_in) mark(set, inventory.known_nodes_in(hostlist));
    }
    return set;
}

// As a selector would name them.
std::vector<std::string> types_of(std::string_view kind, const Inventory& inventory) {
    std::set<std::string> names;
    for (const auto& node : inventory.nodes) {
        for (const auto& gres : node.gres) {
            if (kind_of(gres) == kind && !type_of(gres).empty()) names.insert(gres);
        }
    }
    return {names.begin(), names.end()};
}

void check_gres(const PoolSpec& pool, const Inventory& inventory, const Particulars& particulars,
                PoolFindings& findings) {
    for (const auto& gres : pool.gres) {
        const std::string kind(kind_of(gres));
        if (std::ranges::count(inventory.gres_types, kind) == 0) {
            const auto remedy = inventory.gres_types.empty() ? "add it there, or remove it here"
                                                             : suggest(kind, inventory.gres_types);
            complain(
                pool, "gres",
                fmt::format("GresTypes in slurm.conf has no '{}'; {}", printable(kind), remedy),
                findings.problems);
            return;
        }
        if (type_of(gres).empty()) continue;
        const auto known = types_of(kind, inventory);
        if (std::ranges::count(known, gres) > 0) continue;
        const auto remedy =
            known.empty() ? fmt::format("no Gres in slurm.conf gives a type, so write {}", kind)
                          : suggest(gres, known);
        complain_of_lack(pool, "gres",
                         fmt::format("no node has '{}'; {}{}", printable(gres), remedy,
                                     is_digits(type_of(gres)) ? ", with no count" : ""),
                         particulars, findings);
        return;
    }
}

}  // namespace

void complain(const PoolSpec& pool, const std::string& key, std::string_view message,
              Problems& problems) {
    problems.push_back({pool.line_of(key), fmt::format("pool {}: {}", pool.name, message)});
}

std::vector<NodeId> nodes_of(const PoolSpec& pool, const Inventory& inventory,
                             const Particulars& particulars, PoolFindings& findings) {
    auto& problems = findings.problems;
    const auto known_findings = problems.size() + findings.warnings.size();
    const auto reachable = in_partitions(pool, inventory, problems);
    const auto named =
        pool.nodes ? in_hostlist(pool, *pool.nodes, inventory, particulars, findings) : reachable;
    check_gres(pool, inventory, particulars, findings);

    // Unless told, a gres pool keeps off nodes where no job could use it.
    const bool needs_gres = pool.is_per_gpu() || (!pool.nodes && !pool.gres.empty());
    std::vector<NodeId> nodes;
    for (std::uint32_t at = 0; at < inventory.nodes.size(); ++at) {
        const auto& node = inventory.nodes[at];
        if (!named[at] || node.name.empty()) continue;
        if (needs_gres && std::ranges::find_first_of(node.gres, pool.gres) == node.gres.end())
            continue;
        nodes.push_back(NodeId{at});
    }

    if (problems.size() + findings.warnings.size() > known_findings ||
        std::ranges::any_of(nodes, [&](NodeId node) { return reachable[index_of(node)]; })) {
        return nodes;
    }
    const auto lack = [&](const std::string& key, const std::string& message) {
        complain_of_lack(pool, key, message, particulars, findings);
    };
    if (!nodes.empty()) {
        lack("nodes",
             fmt::format("none of its nodes is in partition {}, so no job could use it; change "
                         "'nodes' or 'partitions'",
                         list_choices(pool.partitions)));
    } else if (needs_gres) {
        lack("gres",
             fmt::format("it has no nodes, because none{} has {}; give the nodes their Gres in "
                         "slurm.conf, or remove the pool",
                         pool.nodes                ? " of those that it names"
                         : pool.partitions.empty() ? ""
                                                   : " in its partitions",
                         list_choices(pool.gres)));
    } else {
        lack(pool.nodes ? "nodes" : "partitions",
             "it has no nodes; name some with 'nodes', or add some to its partitions");
    }
    return nodes;
}

void check_partitions_on(const PoolSpec& pool, std::span<const NodeId> nodes,
                         const Inventory& inventory, const Particulars& particulars,
                         Problems& problems) {
    // Where the whole cluster has such a setting, other checks say so.
    const bool needs_memory = memory_asked(pool).value_or(0) > 0 && inventory.allocates_memory;
    for (const auto& [name, members] : inventory.partitions) {
        const bool by_socket =
            inventory.allocates_cores && particulars.partitions_by_socket.contains(name);
        if (!by_socket && !(needs_memory && particulars.partitions_without_memory.contains(name)))
            continue;
        const auto shared = std::ranges::find_if(
            members, [&](NodeId node) { return std::ranges::binary_search(nodes, node); });
        if (shared == members.end()) continue;
        const auto& node = inventory.nodes[index_of(*shared)].name;
        if (by_socket) {
            complain(pool, cores_key(pool),
                     fmt::format("partition {} gives out whole sockets, so its jobs could take the "
                                 "pool's cores on node {}; leave such nodes out with 'nodes', or "
                                 "give the partition SelectTypeParameters=CR_Core_Memory",
                                 printable(name), node),
                     problems);
        } else {
            complain(
                pool, memory_key(pool),
                fmt::format("partition {} does not count memory, so its jobs could take the "
                            "pool's on node {}; remove '{}', leave such nodes out with "
                            "'nodes', or give the partition SelectTypeParameters=CR_Core_Memory",
                            printable(name), node, memory_key(pool)),
                problems);
        }
        return;
    }
}

std::vector<std::uint32_t> user_ids_of(const PoolSpec& pool, const Inventory& inventory,
                                       Problems& problems) {
    std::vector<std::uint32_t> ids;
    std::vector<std::string> unknown;
    for (const auto& name : pool.users) {
        if (const auto id = inventory.user_id(name)) {
            ids.push_back(*id);
        } else {
            unknown.push_back(name);
        }
    }
    if (!unknown.empty()) {
        complain(
            pool, "users",
            fmt::format("there is no user {}; use login names that the controller's host knows",
                        list_choices(unknown)),
            problems);
    }
    return ids;
}

}  // namespace espalier
