// SPDX-License-Identifier: GPL-2.0-or-later
#include "controller/site.hpp"

#include <algorithm>
#include <array>
#include <climits>
#include <mutex>
#include <tuple>

#include "controller/log.hpp"
#include "controller/memory/admission.hpp"
#include "policy/policy_store.hpp"
#include "slurm/controller/cluster.h"
#include "slurm/controller/topologies.h"

namespace espalier::controller {
namespace {

struct Holder {
    std::mutex mutex;
    std::shared_ptr<const SiteState> state;
};

// Never destroyed: slurmctld may call exit() while other threads are at work.
Holder& holder() {
    static auto* const instance = new Holder;
    return *instance;
}

const Fabric& no_fabric() {
    static const auto* const instance = new Fabric;
    return *instance;
}

Fabric read_fabric(std::size_t topology) {
    std::vector<SwitchSpec> specs;
    for (std::size_t at = 0; at < esp_switch_count(topology); ++at) {
        const auto each = esp_switch_read(topology, at);
        specs.push_back(
            {each.name, node_list(each.nodes), {each.children, each.children + each.child_count}});
    }
    auto fabric = Fabric::build(specs);
    if (fabric) return std::move(*fabric);
    log(ESP_LOG_ERROR, "topology.conf: {}; until then Slurm places all jobs", fabric.error());
    return {};
}

std::filesystem::path policy_file() {
    std::array<char, PATH_MAX> file{};
    return esp_config_path("espalier.yaml", file.data(), file.size()) ? file.data() : "";
}

Inventory read_site_inventory() {
    auto inventory = read_inventory();
    inventory.folder = policy_file().parent_path();
    return inventory;
}

Result<LoadedPolicy> read_policy(const Inventory& inventory) {
    const auto file = policy_file();
    if (file.empty()) return failure("the path of espalier.yaml is too long; move slurm.conf");
    std::vector<std::string> partitions;
    for (const auto& [name, nodes] : inventory.partitions) partitions.push_back(name);
    return load_policy(
        file, std::filesystem::path(esp_state_folder()) / "espalier.yaml.saved",
        Site{.partitions = partitions, .inventory = &inventory, .memory = read_memory_site()},
        read_particulars());
}

void survey_cluster(SiteState& state) {
    std::vector<SwitchSpec> one_leaf(1);
    std::set<std::pair<std::uint32_t, std::uint32_t>> sizes;
    for (std::uint32_t number = 0; number < state.inventory.nodes.size(); ++number) {
        const auto node = read_node(NodeId{number});
        if (!node) continue;
        one_leaf[0].nodes.push_back(node->id);
        sizes.emplace(node->cpus, node->gpus);
    }
    state.mixed_nodes = sizes.size() > 1;
    for (std::size_t at = 0; at < esp_topology_count(); ++at) {
        state.fabrics.push_back(read_fabric(at));
        if (esp_topology_is_flat(at)) state.flat = Fabric::build(one_leaf).value_or(Fabric{});
    }
}

void lay_out_pools(SiteState& state) {
    state.particulars = read_particulars();
    if (!state.policy.pools.empty() && !state.particulars.gpu_cores.empty())
        state.gpu_cores_note.reset(esp_gpu_cores_take_note(), esp_gpu_cores_free_note);
    PoolFindings findings;
    state.plan = plan_pools(state.policy.pools, state.inventory, state.particulars, findings);
    auto& problems = findings.problems;
    problems.insert(problems.end(), findings.warnings.begin(), findings.warnings.end());
    for (const auto& [name, nodes] : state.inventory.partitions) {
        std::set<const Division*> divisions;
        for (const auto node : nodes) divisions.insert(state.plan.division_of(node));
        divisions.erase(nullptr);
        state.divisions_by_partition[name].assign(divisions.begin(), divisions.end());
    }
    const auto settings = read_scheduler_settings();
    state.queueing = check_queueing(state.policy.pools, state.inventory, settings);
    for (const auto& problem : problems) {
        state.complaints.push_back(
            fmt::format("espalier.yaml:{}: {}", problem.line, problem.message));
    }
    std::ranges::copy(state.queueing.advice, std::back_inserter(state.complaints));
    std::ranges::move(
        check_exclusive_partitions(state.policy.pools, state.plan, state.inventory, settings),
        std::back_inserter(state.complaints));
}

std::shared_ptr<const SiteState> install(const Policy& policy, Inventory inventory,
                                         const std::vector<std::string>& logged) {
    auto state = std::make_shared<SiteState>();
    state->policy = policy;
    state->inventory = std::move(inventory);
    std::ignore = esp_nodes_have_moved();  // this survey sees where they are now
    survey_cluster(*state);
    lay_out_pools(*state);
    for (const auto& complaint : state->complaints) {
        if (std::ranges::count(logged, complaint) == 0) log(ESP_LOG_ERROR, "{}", complaint);
    }
    const std::lock_guard lock(holder().mutex);
    return holder().state = std::move(state);
}

const char* describe(LoadedPolicy::Source source) {
    if (source == LoadedPolicy::Source::none) return "no policy";
    return source == LoadedPolicy::Source::file ? "policy from espalier.yaml"
                                                : "policy from the saved copy";
}

const char* describe(Mode mode) {
    if (mode == Mode::active) return "active";
    return mode == Mode::observe ? "observe" : "off";
}

}  // namespace

const Fabric& SiteState::fabric_in(const esp_partition* partition) const {
    const auto topology = esp_partition_topology(partition);
    return topology < fabrics.size() ? fabrics[topology] : no_fabric();
}

const Fabric& SiteState::deepest_fabric(std::span<const esp_partition* const> partitions) const {
    const Fabric* deepest = &no_fabric();
    const auto weigh = [&](const Fabric& each) {
        if (each.depth() > deepest->depth()) deepest = &each;
    };
    for (const auto* partition : partitions) weigh(fabric_in(partition));
    if (partitions.empty()) std::ranges::for_each(fabrics, weigh);
    return *deepest;
}

const Fabric& SiteState::flat_in(const esp_partition* partition) const {
    const auto topology = esp_partition_topology(partition);
    return topology < fabrics.size() && esp_topology_is_flat(topology) ? flat : no_fabric();
}

std::span<const Division* const> SiteState::divisions_in(std::string_view partition) const {
    const auto found = divisions_by_partition.find(partition);
    if (found == divisions_by_partition.end()) return {};
    return found->second;
}

std::shared_ptr<const SiteState> site() {
    const std::lock_guard lock(holder().mutex);
    return holder().state;
}

bool reload_site() {
    const auto before = site();
    auto inventory = read_site_inventory();
    auto loaded = read_policy(inventory);
    const char* source = loaded ? describe(loaded->source) : "policy as before";
    if (!loaded) {
        log(ESP_LOG_ERROR, "{}", loaded.error().message);
        // A slip in a first policy must not take a running cluster down.
        if (!before && !esp_started_by_reconfiguration()) return false;
        loaded = LoadedPolicy{};
        if (before) loaded->policy = before->policy;
    }
    for (const auto& problem : loaded->problems) log(ESP_LOG_ERROR, "{}", problem);

    const auto state = install(loaded->policy, std::move(inventory), {});
    const auto& fabric = state->deepest_fabric({});
    log(ESP_LOG_INFO, "mode {}, {}, {} switches on {} levels, {} core pools",
        describe(state->policy.mode), source, fabric.switches().size(), fabric.depth(),
        state->policy.pools.size());
    return true;
}

void follow_moved_nodes() {
    const auto state = site();
    const auto* note = state ? state->gpu_cores_note.get() : nullptr;
    if (esp_nodes_have_moved() || (note != nullptr && esp_gpu_cores_have_changed(note)))
        refresh_site();
}

void refresh_site() {
    if (const auto before = site())
        install(before->policy, read_site_inventory(), before->complaints);
}

}  // namespace espalier::controller
