// SPDX-License-Identifier: GPL-2.0-or-later
#include "controller/site.hpp"

#include <array>
#include <climits>
#include <mutex>

#include "compat/cluster.h"
#include "controller/log.hpp"
#include "controller/memory/admission.hpp"
#include "controller/mpi/admission.hpp"
#include "policy/policy_store.hpp"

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

std::vector<std::string> partition_names() {
    std::vector<const esp_partition*> partitions(esp_partition_count());
    esp_partitions_list(partitions.data());
    std::vector<std::string> names;
    names.reserve(partitions.size());
    for (const auto* partition : partitions) names.emplace_back(esp_partition_name(partition));
    return names;
}

Fabric read_fabric() {
    std::vector<SwitchSpec> specs;
    for (std::size_t at = 0; at < esp_switch_count(); ++at) {
        const auto each = esp_switch_read(at);
        specs.push_back(
            {each.name, node_list(each.nodes), {each.children, each.children + each.child_count}});
    }
    auto fabric = Fabric::build(specs);
    if (fabric) return std::move(*fabric);
    log(ESP_LOG_ERROR, "topology.conf: {}; until then Slurm places all jobs", fabric.error());
    return {};
}

Result<LoadedPolicy> read_policy() {
    std::array<char, PATH_MAX> file{};
    if (!esp_config_path("espalier.yaml", file.data(), file.size())) {
        return failure("the path of espalier.yaml is too long; move slurm.conf");
    }
    return load_policy(
        file.data(), std::filesystem::path(esp_state_folder()) / "espalier.yaml.saved",
        Site{
            .partitions = partition_names(), .memory = read_memory_site(), .mpi = read_mpi_site()});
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

std::shared_ptr<const SiteState> site() {
    const std::lock_guard lock(holder().mutex);
    return holder().state;
}

bool reload_site() {
    const auto before = site();
    auto loaded = read_policy();
    const char* source = loaded ? describe(loaded->source) : "policy as before";
    if (!loaded) {
        log(ESP_LOG_ERROR, "{}", loaded.error().message);
        // A slip in a first policy must not take a running cluster down.
        if (!before && !esp_started_by_reconfiguration()) return false;
        loaded = LoadedPolicy{};
        if (before) loaded->policy = before->policy;
    }
    for (const auto& problem : loaded->problems) log(ESP_LOG_ERROR, "{}", problem);

    auto state = std::make_shared<const SiteState>(SiteState{loaded->policy, read_fabric()});
    log(ESP_LOG_INFO, "mode {}, {}, {} switches on {} levels", describe(state->policy.mode), source,
        state->fabric.switches().size(), state->fabric.depth());
    const std::lock_guard lock(holder().mutex);
    holder().state = std::move(state);
    return true;
}

std::vector<NodeId> node_list(const esp_nodes* nodes) {
    std::vector<std::uint32_t> numbers(esp_nodes_count(nodes));
    esp_nodes_list(nodes, numbers.data());
    std::vector<NodeId> ids;
    ids.reserve(numbers.size());
    for (const auto number : numbers) ids.push_back(NodeId{number});
    return ids;
}

}  // namespace espalier::controller
