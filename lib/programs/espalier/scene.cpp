// SPDX-License-Identifier: GPL-2.0-or-later
#include "programs/espalier/scene.hpp"

#include <fmt/core.h>
#include <algorithm>
#include <unordered_map>

#include "base/text.hpp"
#include "programs/espalier/cluster_files.hpp"
#include "programs/espalier/hostlist.hpp"
#include "programs/espalier/input.hpp"
#include "programs/espalier/inventory.hpp"
#include "programs/espalier/site_policy.hpp"

namespace espalier::cli {
namespace {

Result<void> lay_out(Scene& scene, std::span<const SwitchSpec> switches, Result<Policy> policy) {
    if (!policy) return tl::unexpected(policy.error());
    scene.policy = std::move(*policy);
    auto fabric = Fabric::build(switches);
    if (!fabric) return failure("topology.conf: " + fabric.error());
    scene.fabric = std::move(*fabric);
    PoolFindings left_to_check;
    scene.plan = plan_pools(scene.policy.pools, scene.inventory, scene.particulars, left_to_check);
    return {};
}

// False if slurm.conf has none of the file's nodes, and so is another cluster's.
bool take_nodes_from(OfflineCluster cluster, TopologyFile& file, Scene& scene) {
    std::unordered_map<std::string_view, NodeId> ids;
    const auto facts = std::make_shared<ClusterFacts>(std::move(cluster.facts));
    for (std::uint32_t at = 0; at < facts->inventory.nodes.size(); ++at)
        ids.emplace(facts->inventory.nodes[at].name, NodeId{at});
    if (std::ranges::none_of(file.nodes, [&](auto& name) { return ids.contains(name); }))
        return false;
    for (auto& each : file.switches) {
        std::erase_if(each.nodes,
                      [&](NodeId node) { return !ids.contains(file.nodes[index_of(node)]); });
        for (auto& node : each.nodes) node = ids.at(file.nodes[index_of(node)]);
    }
    scene.inventory = facts->inventory;
    scene.particulars = particulars_of(*facts);
    for (const auto& machine : facts->inventory.nodes) {
        auto spec = facts->node(ids.at(machine.name)).value_or(NodeSpec{});
        spec.cpus -= machine.specialised_cores.size() * spec.threads_per_core;
        spec.memory_mb = machine.memory_mb;
        scene.specs.push_back(spec);
    }
    scene.default_partition = cluster.default_partition;
    scene.texts = facts;
    return true;
}

void assume_nodes(Names names, std::uint32_t cores, Scene& scene) {
    constexpr std::uint64_t any_memory = std::uint64_t{1} << 40;
    scene.inventory.nodes.reserve(names.size());
    for (auto& name : names) {
        const NodeId id{static_cast<std::uint32_t>(scene.specs.size())};
        scene.specs.push_back({id, cores, 1, any_memory, 0, 1, ""});
        scene.inventory.nodes.push_back({std::move(name), 1, cores, 1, any_memory, {}});
    }
    add_lookups(scene.inventory);
}

Result<Scene> offline_scene(const Call& call, const std::string& path) {
    const auto cores = parse_digits<std::uint16_t>(call.value("cores").value_or("1")).value_or(0);
    if (cores == 0) return failure("--cores takes a number from 1 to 65535");
    auto file = load_topology(path);
    if (!file) return tl::unexpected(file.error());
    Scene scene;
    bool is_site = false;
    if (const auto found = find_slurm_conf(); found && !call.has("cores")) {
        auto cluster = read_cluster_files(*found);
        if (!cluster) return failure(cluster.error().message + "; --cores works without that file");
        is_site = take_nodes_from(std::move(*cluster), *file, scene);
    }
    if (!is_site) assume_nodes(std::move(file->nodes), cores, scene);
    for (const auto& spec : scene.specs) scene.load.push_back({true, spec.cpus});
    if (const auto list = call.value("busy")) {
        const auto busy = scene.inventory.nodes_in(*list);
        if (!busy) return failure("--busy: " + busy.error());
        for (const auto node : *busy)
            scene.load[index_of(node)].used_cpus = scene.specs[index_of(node)].cpus;
    }
    const auto config = call.value("config");
    return lay_out(scene, file->switches,
                   config    ? load_policy_file(*config)
                   : is_site ? load_site_policy()
                             : Policy{})
        .map([&] { return std::move(scene); });
}

}  // namespace

std::string Scene::hostlist_of(std::span<const NodeId> nodes) const {
    Names names;
    for (const auto node : nodes) names.push_back(name_of(node));
    std::ranges::sort(names, in_natural_order);
    return compress_hostlist(names);
}

Result<Scene> live_scene(std::string_view partitions, const Policy* policy) {
    auto cluster = load_cluster_report(partitions);
    if (!cluster) return tl::unexpected(cluster.error());
    Scene scene;
    scene.inventory = std::move(cluster->inventory);
    scene.particulars = std::move(cluster->particulars);
    scene.load = std::move(cluster->load);
    scene.texts = cluster->nodes;
    scene.runs_espalier =
        text_of(cluster->settings->job_submit_plugins).find("espalier") != std::string::npos;
    scene.has_accounting =
        text_of(cluster->settings->accounting_storage_type).ends_with("slurmdbd");
    for (std::uint32_t at = 0; at < scene.load.size(); ++at) {
        const auto& node = cluster->nodes->node_array[at];
        const auto& machine = scene.inventory.nodes[at];
        const bool counts_cores = node.cpus == machine.sockets * machine.cores_per_socket;
        scene.specs.push_back({NodeId{at}, scene.load[at].cpus,
                               counts_cores ? 1 : machine.threads_per_core, machine.memory_mb,
                               gpus_in(text_of(node.gres)), node.weight,
                               node.features != nullptr ? node.features : ""});
    }
    for (const auto& each :
         std::span(cluster->partitions->partition_array, cluster->partitions->record_count)) {
        if ((each.flags & PART_FLAG_DEFAULT) != 0) scene.default_partition = text_of(each.name);
    }
    return lay_out(scene, cluster->switches, policy ? *policy : load_policy_in_force(*cluster))
        .map([&] { return std::move(scene); });
}

std::vector<Option> offline_options() {
    return {{"topology", "FILE", "Work from this topology.conf, without a controller"},
            {"config", "FILE", "With --topology: the espalier.yaml (default: the site's)"},
            {"cores", "N", "With --topology: each node's cores (default: by slurm.conf, or 1)"},
            {"busy", "NODES", "With --topology: the nodes that are in use"}};
}

Result<Scene> scene_for(const Call& call, std::string_view partitions) {
    const auto path = call.value("topology");
    return path ? offline_scene(call, *path) : live_scene(partitions);
}

}  // namespace espalier::cli
