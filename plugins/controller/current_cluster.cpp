// SPDX-License-Identifier: GPL-2.0-or-later
#include "controller/current_cluster.hpp"

#include <algorithm>
#include <array>
#include <atomic>
#include <climits>
#include <mutex>

#include "controller/cluster_facts.hpp"
#include "controller/log.hpp"
#include "policy/policy_store.hpp"
#include "slurm/controller/gpu_cores.h"
#include "slurm/controller/gpus.h"
#include "slurm/controller/topologies.h"

namespace espalier::controller {
namespace {

struct Current {
    std::shared_ptr<const Cluster> cluster;
    std::shared_ptr<const esp_gpu_cores_snapshot> gpu_cores;  // null where no pool depends on them
    std::shared_ptr<esp_gpu_snapshot> gpus;                   // likewise
};

struct Holder {
    std::mutex mutex;
    Current current;
};

std::atomic<std::uint64_t> generation;

// Never destroyed: slurmctld may call exit() while other threads are at work.
Holder& holder() {
    static auto* const instance = new Holder;
    return *instance;
}

Current current() {
    const std::lock_guard lock(holder().mutex);
    return holder().current;
}

std::filesystem::path policy_file() {
    std::array<char, PATH_MAX> file{};
    return esp_config_path("espalier.yaml", file.data(), file.size()) ? file.data() : "";
}

Result<LoadedPolicy> read_policy(const std::filesystem::path& file, const ClusterFacts& facts) {
    if (file.empty()) return failure("the path of espalier.yaml is too long; move slurm.conf");
    std::vector<std::string> partitions;
    for (const auto& [name, settings] : facts.partitions) partitions.push_back(name);
    return load_policy(
        file, std::filesystem::path(esp_state_folder()) / "espalier.yaml.saved",
        Site{.partitions = partitions, .inventory = &facts.inventory, .memory = facts.memory},
        particulars_of(facts));
}

// Logs the complaints that are not among those `logged` before.
std::shared_ptr<const Cluster> install(ClusterFacts facts, const Policy& policy,
                                       const std::vector<std::string>& logged) {
    Current next;
    if (!policy.pools.empty() && !facts.gpu_cores.empty())
        next.gpu_cores.reset(esp_gpu_cores_take_snapshot(), esp_gpu_cores_free_snapshot);
    if (std::ranges::any_of(policy.pools, [](const PoolSpec& pool) { return !pool.gres.empty(); }))
        next.gpus.reset(esp_gpus_take_snapshot(), esp_gpus_free_snapshot);
    next.cluster = std::make_shared<const Cluster>(std::move(facts), policy);
    for (const auto& complaint : next.cluster->complaints()) {
        if (std::ranges::count(logged, complaint) == 0) log(ESP_LOG_ERROR, "{}", complaint);
    }
    const std::lock_guard lock(holder().mutex);
    holder().current = next;
    ++generation;
    return next.cluster;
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

std::shared_ptr<const Cluster> current_cluster() {
    return current().cluster;
}

std::uint64_t cluster_generation() noexcept {
    return generation;
}

bool reload_policy() {
    const auto before = current_cluster();
    const auto file = policy_file();
    auto facts = read_cluster_facts(file.parent_path(), read_memory_site());
    auto loaded = read_policy(file, facts);
    const char* source = loaded ? describe(loaded->source) : "policy as before";
    if (!loaded) {
        log(ESP_LOG_ERROR, "{}", loaded.error().message);
        // A slip in a first policy must not take a running cluster down.
        if (!before && !esp_started_by_reconfiguration()) return false;
        loaded = LoadedPolicy{};
        if (before) loaded->policy = before->policy;
    }
    for (const auto& problem : loaded->problems) log(ESP_LOG_ERROR, "{}", problem);

    const auto cluster = install(std::move(facts), loaded->policy, {});
    const auto& fabric = cluster->deepest_fabric({});
    log(ESP_LOG_INFO, "mode {}, {}, {} switches on {} levels, {} core pools",
        describe(cluster->policy.mode), source, fabric.switches().size(), fabric.depth(),
        cluster->policy.pools.size());
    return true;
}

void refresh_cluster() {
    const auto before = current_cluster();
    if (!before) return;
    install(read_cluster_facts(before->inventory().folder, before->facts.memory), before->policy,
            before->complaints());
}

void follow_moved_nodes() {
    const auto gpu_cores = current().gpu_cores;
    if (esp_nodes_have_moved() || (gpu_cores && esp_gpu_cores_have_changed(gpu_cores.get())))
        refresh_cluster();
}

void follow_registered_gpus() {
    const auto gpus = current().gpus;
    if (gpus && esp_gpus_have_changed(gpus.get())) refresh_cluster();
}

}  // namespace espalier::controller
