// SPDX-License-Identifier: GPL-2.0-or-later
#include "programs/espalier/scene.hpp"

#include <fmt/core.h>
#include <algorithm>
#include <numeric>
#include <unordered_map>

#include "base/text.hpp"
#include "programs/espalier/cluster_files.hpp"
#include "programs/espalier/hostlist.hpp"
#include "programs/espalier/input.hpp"
#include "programs/espalier/inventory.hpp"
#include "programs/espalier/site_policy.hpp"
#include "slurm/client/api.h"

namespace espalier::cli {
namespace {

Result<Scene> idle_scene(ClusterFacts facts, Policy policy, std::string_view partitions,
                         const std::string& default_partition) {
    auto cluster = std::make_shared<const Cluster>(std::move(facts), std::move(policy));
    const auto first = split(partitions, ',').front();
    Scene scene{.cluster = cluster,
                .load = Load(*cluster),
                .partition = first.empty() ? default_partition : std::string(first)};
    scene.load.now = std::time(nullptr);
    // A Cluster takes a broken tree for none.
    const auto& topologies = cluster->facts.topologies;
    if (scene.fabric().empty()) {
        const auto fabric =
            Fabric::build(topologies.at(cluster->partition(scene.partition).topology).switches);
        if (!fabric) return failure("topology.conf: " + fabric.error());
    }
    return scene;
}

NodeLoad load_of(const node_info_t& node) {
    if (node.name == nullptr) return {};
    std::uint16_t cpus = 0;
    std::uint64_t memory = 0;
    esp_node_use(&node, &cpus, &memory);
    const auto base = node.node_state & NODE_STATE_BASE;
    const auto is = [&](std::uint32_t flags) { return (node.node_state & flags) != 0; };
    const bool up =
        base == NODE_STATE_IDLE || base == NODE_STATE_ALLOCATED || base == NODE_STATE_MIXED;
    const bool is_silent =
        is(NODE_STATE_NO_RESPOND) && !is(NODE_STATE_POWERED_DOWN | NODE_STATE_POWERING_UP);
    return {.in_service = up && !is(NODE_STATE_DRAIN | NODE_STATE_FAIL),
            .is_ready = !is_silent && !is(NODE_STATE_COMPLETING | NODE_STATE_POWERING_DOWN |
                                          NODE_STATE_REBOOT_REQUESTED | NODE_STATE_REBOOT_ISSUED),
            .must_boot = is(NODE_STATE_POWERED_DOWN),
            .used_cpus = cpus,
            .used_memory_mb = memory,
            .used_gres = read_gres(text_of(node.gres_used))};
}

// Gives the switches the cluster's numbers for their nodes. False if it has none of those, and so
// is another cluster.
bool renumber(TopologyFile& file, const Inventory& inventory) {
    std::unordered_map<std::string_view, NodeId> ids;
    for (std::uint32_t at = 0; at < inventory.nodes.size(); ++at)
        ids.emplace(inventory.nodes[at].name, NodeId{at});
    if (std::ranges::none_of(file.nodes, [&](auto& name) { return ids.contains(name); }))
        return false;
    for (auto& each : file.switches) {
        std::erase_if(each.nodes,
                      [&](NodeId node) { return !ids.contains(file.nodes[index_of(node)]); });
        for (auto& node : each.nodes) node = ids.at(file.nodes[index_of(node)]);
    }
    return true;
}

// Nodes that are all alike, and all in each partition that the job or a pool names.
OfflineCluster assumed_cluster(Names names, std::uint32_t cores, std::string_view partitions,
                               const Policy& policy) {
    static constexpr std::uint64_t any_memory = std::uint64_t{1} << 40;
    ClusterFacts facts{.node =
                           [cores](NodeId node) {
                               return NodeSpec{.id = node,
                                               .cpus = cores,
                                               .memory_mb = any_memory,
                                               .weight = 1,
                                               .features = ""};
                           },
                       .range_stays_light = esp_range_grows_lightly()};
    auto& inventory = facts.inventory;
    std::vector<NodeId> all;
    inventory.nodes.reserve(names.size());
    for (auto& name : names) {
        all.push_back(NodeId{static_cast<std::uint32_t>(all.size())});
        inventory.nodes.push_back({.name = std::move(name),
                                   .cores_per_socket = cores,
                                   .memory_mb = any_memory,
                                   .specialised_cores = {}});
    }
    for (const auto name : split(partitions, ',')) inventory.partitions[std::string(name)] = all;
    for (const auto& pool : policy.pools) {
        for (const auto& name : pool.partitions) inventory.partitions[name] = all;
    }
    add_lookups(inventory);
    return {.facts = std::move(facts)};
}

// Each is taken up by one job that belongs to no pool, so the pools' cores stay free for members.
void make_busy(std::span<const NodeId> nodes, Scene& scene) {
    RunningJob job;
    for (const auto node : nodes) {
        const auto& machine = scene.cluster->inventory().nodes[index_of(node)];
        std::vector<std::uint32_t> cores(std::size_t{machine.sockets} * machine.cores_per_socket);
        std::iota(cores.begin(), cores.end(), 0);
        const auto* division = scene.cluster->plan().division_of(node);
        if (division != nullptr && scene.cluster->is_active()) {
            for (const auto& share : division->shares)
                std::erase_if(cores, [&](auto core) {
                    return std::ranges::binary_search(share.cores, core);
                });
        }
        scene.load.nodes[index_of(node)].used_cpus = cores.size() * scene.threads_of(node);
        job.holdings.push_back({.node = node, .cores = std::move(cores)});
    }
    scene.load.attribute(std::move(job));
}

// Unset if there is no slurm.conf, or it has none of the file's nodes.
Result<std::optional<OfflineCluster>> cluster_behind(TopologyFile& file) {
    const auto found = find_slurm_conf();
    if (!found) return std::nullopt;
    auto cluster = read_cluster_files(*found);
    if (!cluster) return failure(cluster.error().message + "; --cores works without that file");
    if (!renumber(file, cluster->facts.inventory)) return std::nullopt;
    return std::move(*cluster);
}

Result<Scene> offline_scene(const Call& call, const std::string& path,
                            std::string_view partitions) {
    const auto cores = parse_digits<std::uint16_t>(call.value("cores").value_or("1")).value_or(0);
    if (cores == 0) return failure("--cores takes a number from 1 to 65535");
    auto file = load_topology(path);
    if (!file) return tl::unexpected(file.error());
    auto configured = call.has("cores") ? std::optional<OfflineCluster>{} : cluster_behind(*file);
    if (!configured) return tl::unexpected(configured.error());
    auto& known = *configured;
    const auto config = call.value("config");
    auto policy = config ? load_policy_file(*config) : known ? load_site_policy() : Policy{};
    if (!policy) return tl::unexpected(policy.error());

    auto cluster = known ? std::move(*known)
                         : assumed_cluster(std::move(file->nodes), cores, partitions, *policy);
    cluster.facts.topologies = {Topology{.switches = std::move(file->switches)}};
    for (auto& [name, partition] : cluster.facts.partitions) partition.topology = 0;
    auto scene = idle_scene(std::move(cluster.facts), std::move(*policy), partitions,
                            cluster.default_partition);
    if (!scene) return scene;
    scene->is_assumed = !known;
    for (const auto node : cluster.out_of_service)
        scene->load.nodes[index_of(node)].in_service = false;
    if (const auto list = call.value("busy")) {
        const auto busy = scene->cluster->inventory().nodes_in(*list);
        if (!busy) return failure("--busy: " + busy.error());
        make_busy(*busy, *scene);
    }
    return scene;
}

std::uint32_t count_in(const Share& share, const auto& cores) {
    return std::ranges::count_if(
        cores, [&](auto core) { return std::ranges::binary_search(share.cores, core); });
}

}  // namespace

std::string Scene::hostlist_of(std::span<const NodeId> nodes) const {
    Names names;
    for (const auto node : nodes) names.push_back(name_of(node));
    std::ranges::sort(names, in_natural_order);
    return compress_hostlist(names);
}

std::uint32_t Scene::threads_of(NodeId node) const {
    return cluster->facts.node(node).value_or(NodeSpec{}).threads_per_core;
}

std::uint32_t Scene::usable_cpus(NodeId node) const {
    const auto& machine = cluster->inventory().nodes[index_of(node)];
    if (machine.name.empty()) return 0;
    return (machine.sockets * machine.cores_per_socket - machine.specialised_cores.size()) *
           threads_of(node);
}

std::uint32_t Scene::used_cpus_of(NodeId node, const Share& share) const {
    return threads_of(node) * count_in(share, load.held_cores(node));
}

std::uint32_t Scene::lent_cpus_of(const Load::Tenant& tenant, const Share& share) const {
    if (!tenant.job.lenders[share.pool]) return 0;
    return threads_of(tenant.holding.node) * count_in(share, tenant.holding.cores);
}

std::string Scene::why_not_active() const {
    if (report && !report->runs_espalier()) return "the controller does not run Espalier";
    return cluster->policy.mode == Mode::off ? "the policy has mode: off"
                                             : "the policy has mode: observe";
}

Result<Scene> live_scene(std::string_view partitions, const Policy* policy) {
    const auto report = load_cluster_report();
    auto facts = report.and_then(facts_of);
    if (!facts) return tl::unexpected(facts.error());
    auto in_force = policy != nullptr ? *policy : load_policy_in_force(*report);
    if (!in_force) return tl::unexpected(in_force.error());
    if (policy == nullptr && !report->runs_espalier()) in_force->mode = Mode::off;
    auto scene = idle_scene(std::move(*facts), std::move(*in_force), partitions,
                            report->default_partition());
    if (!scene) return scene;
    for (std::size_t at = 0; at < scene->load.nodes.size(); ++at)
        scene->load.nodes[at] = load_of(report->nodes->node_array[at]);
    scene->report = *report;
    return scene;
}

std::vector<Option> offline_options() {
    return {{"topology", "FILE", "Work from this topology.conf, without a controller"},
            {"config", "FILE", "With --topology: the espalier.yaml (default: the cluster's)"},
            {"cores", "N", "With --topology: each node's cores (default: by slurm.conf, or 1)"},
            {"busy", "NODES", "With --topology: the nodes that are in use"}};
}

Result<Scene> scene_for(const Call& call, std::string_view partitions) {
    const auto path = call.value("topology");
    return path ? offline_scene(call, *path, partitions) : live_scene(partitions);
}

}  // namespace espalier::cli
