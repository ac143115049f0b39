// SPDX-License-Identifier: GPL-2.0-or-later
#include "programs/espalier/cluster.hpp"

#include <unistd.h>

#include "base/text.hpp"
#include "programs/espalier/input.hpp"
#include "programs/espalier/inventory.hpp"
#include "programs/espalier/switches.hpp"
#include "schedule/node_gres.hpp"
#include "slurm/client/api.h"

namespace espalier::cli {
namespace {

bool mentions(const char* setting, std::string_view word) {
    return lowercase(text_of(setting)).find(word) != std::string::npos;
}

// The CPUs that Slurm counts on each core.
std::uint32_t cpus_per_core(const node_info_t& node) {
    return node.cpus <= node.sockets * node.cores ? 1 : std::max<std::uint32_t>(node.threads, 1);
}

Machine machine_of(const node_info_t& node, const slurm_conf_t& settings) {
    const auto at_least_one = [](std::uint32_t count) { return std::max(count, 1U); };
    Machine machine{.name = text_of(node.name),
                    .sockets = at_least_one(node.sockets),
                    .cores_per_socket = at_least_one(node.cores),
                    .threads_per_core = at_least_one(node.threads),
                    .memory_mb = node.real_memory - std::min(node.real_memory, node.mem_spec_limit),
                    .specialised_cores = {}};
    set_gres(machine, text_of(node.gres));
    specialise_cores(machine, text_of(node.cpu_spec_list), node.core_spec_cnt,
                     mentions(settings.sched_params, "spec_cores_first"));
    return machine;
}

std::optional<NodeSpec> spec_of(const node_info_msg_t& nodes, NodeId id) {
    if (index_of(id) >= nodes.record_count) return std::nullopt;
    const auto& node = nodes.node_array[index_of(id)];
    if (node.name == nullptr) return std::nullopt;
    const std::string_view gres = node.gres != nullptr ? node.gres : "";
    return NodeSpec{.id = id,
                    .cpus = node.cpus,
                    .threads_per_core = cpus_per_core(node),
                    .memory_mb = node.real_memory,
                    .gpus = static_cast<std::uint32_t>(count_of(read_gres(gres), {.kind = "gpu"})),
                    .weight = node.weight,
                    .features = node.features != nullptr ? node.features : "",
                    .gres = gres};
}

Inventory inventory_of(const ClusterReport& report) {
    Inventory inventory;
    for (const auto& node : std::span(report.nodes->node_array, report.nodes->record_count))
        inventory.nodes.push_back(machine_of(node, *report.settings));
    for (const auto& each : report.all_partitions())
        inventory.partitions[text_of(each.name)] = nodes_from_indices(each.node_inx);
    inventory.gres_types = gres_kinds_in(text_of(report.settings->gres_plugins));
    const auto unit = esp_parameters_in_force(report.settings->select_type_param, 0);
    inventory.allocates_cores = (unit & (CR_CORE | CR_CPU)) != 0;
    inventory.allocates_memory = (unit & CR_MEMORY) != 0;
    inventory.folder = find_slurm_conf().value_or("").parent_path();
    add_lookups(inventory);
    return inventory;
}

std::map<NodeId, GpuCores> gpu_cores_of(const node_info_msg_t& nodes) {
    std::map<NodeId, GpuCores> found;
    for (std::uint32_t at = 0; at < nodes.record_count; ++at) {
        const auto ranges = text_of(esp_gpu_core_ranges(&nodes.node_array[at]));
        if (ranges.empty()) continue;
        const auto cores = numbers_in(ranges);
        found[NodeId{at}] = {.count = static_cast<std::uint32_t>(cores.size()), .cores = cores};
    }
    return found;
}

MemorySetting memory_setting(std::uint64_t own, std::uint64_t of_cluster) {
    const auto value = (own & ~MEM_PER_CPU) != 0 ? own : of_cluster;
    return {.mb = value & ~MEM_PER_CPU, .per_cpu = (value & MEM_PER_CPU) != 0};
}

std::uint64_t default_of(std::uint16_t type, const partition_info_t& partition,
                         const slurm_conf_t& settings) {
    for (auto* list : {partition.job_defaults_list, settings.job_defaults_list}) {
        for (const auto* each : items_of<job_defaults_t>(list)) {
            if (each->type == type) return each->value;
        }
    }
    return 0;
}

Partition::State state_of(const partition_info_t& partition) {
    using enum Partition::State;
    if ((partition.state_up & PARTITION_SCHED) != 0)
        return (partition.state_up & PARTITION_SUBMIT) != 0 ? up : drain;
    return (partition.state_up & PARTITION_SUBMIT) != 0 ? down : inactive;
}

Partition partition_of(const partition_info_t& partition, const slurm_conf_t& settings) {
    static_assert(INFINITE == unlimited);
    const auto unit = esp_parameters_in_force(settings.select_type_param, partition.cr_type);
    return {
        .priority_tier = partition.priority_tier,
        .is_exclusive = partition.max_share == 0,
        .forces_sharing = (partition.max_share & SHARED_FORCE) != 0,
        .counts_memory = (unit & CR_MEMORY) != 0,
        .allocates_sockets = (unit & CR_SOCKET) != 0,
        .gives_way = esp_gives_way(settings.preempt_mode, partition.preempt_mode),
        .prefers_least_loaded = (unit & CR_LLN) != 0 || (partition.flags & PART_FLAG_LLN) != 0,
        .jobs_per_core = std::max<std::uint32_t>(partition.max_share & ~SHARED_FORCE, 1),
        .state = state_of(partition),
        .limits = {.min_nodes = partition.min_nodes,
                   .max_nodes = partition.max_nodes,
                   .max_cpus_per_node = partition.max_cpus_per_node,
                   .max_minutes = partition.max_time,
                   .max_memory =
                       memory_setting(partition.max_mem_per_cpu, settings.max_mem_per_cpu)},
        .defaults = {.memory = memory_setting(partition.def_mem_per_cpu, settings.def_mem_per_cpu),
                     .cpus_per_gpu = static_cast<std::uint32_t>(
                         default_of(JOB_DEF_CPU_PER_GPU, partition, settings)),
                     .memory_mb_per_gpu = default_of(JOB_DEF_MEM_PER_GPU, partition, settings)}};
}

SlurmRules rules_of(const slurm_conf_t& settings) {
    return {.allocates_threads = (settings.select_type_param & CR_CPU) != 0,
            .one_task_per_core = (settings.select_type_param & CR_ONE_TASK_PER_CORE) != 0,
            .jobs_may_specialise = ESP_ALLOWS_CORE_SPEC(&settings),
            .topology_is_optional = mentions(settings.topology_param, "topooptional"),
            .is_dragonfly = mentions(settings.topology_param, "dragonfly"),
            .packs_serial_at_end = mentions(settings.sched_params, "pack_serial_at_end"),
            .needs_all_partitions = settings.enforce_part_limits == PARTITION_ENFORCE_ALL};
}

MemorySite containment_of(const slurm_conf_t& settings) {
    return {.proctrack_cgroup = mentions(settings.proctrack_type, "cgroup"),
            .task_cgroup = mentions(settings.task_plugin, "cgroup"),
            .constrains_ram = std::ranges::any_of(items_of<esp_setting>(settings.cgroup_conf),
                                                  [](const auto* each) {
                                                      return text_of(each->name) ==
                                                                 "ConstrainRAMSpace" &&
                                                             mentions(each->value, "yes");
                                                  }),
            .contains_jobs = (settings.prolog_flags & PROLOG_FLAG_CONTAIN) != 0};
}

Result<void> add_topologies(const ClusterReport& report, ClusterFacts& facts) {
    const auto plugin = text_of(report.settings->topology_plugin);
    if (esp_plugin_names_the_topology() && plugin != "topology/tree") {
        facts.topologies.push_back({.is_flat = plugin.empty() || plugin.ends_with("/none") ||
                                               plugin.ends_with("/default")});
        return {};
    }
    std::vector<std::string> names{""};
    for (const auto& each : report.all_partitions()) {
        const auto name = text_of(esp_topology_name(&each));
        if (std::ranges::count(names, name) == 0) names.push_back(name);
        facts.partitions[text_of(each.name)].topology =
            std::ranges::find(names, name) - names.begin();
    }
    for (const auto& name : names) {
        auto topology = load_live_topology(facts.inventory, name);
        if (!topology) return tl::unexpected(topology.error());
        facts.topologies.push_back(std::move(*topology));
    }
    return {};
}

}  // namespace

const partition_info_t* ClusterReport::partition(std::string_view name) const {
    for (const auto& each : all_partitions()) {
        if (text_of(each.name) == name) return &each;
    }
    return nullptr;
}

std::string ClusterReport::default_partition() const {
    for (const auto& each : all_partitions()) {
        if ((each.flags & PART_FLAG_DEFAULT) != 0) return text_of(each.name);
    }
    return "";
}

bool ClusterReport::runs_espalier() const {
    return mentions(settings->job_submit_plugins, "espalier");
}

bool ClusterReport::has_accounting() const {
    return mentions(settings->accounting_storage_type, "slurmdbd");
}

bool ClusterReport::hides_from_caller(std::uint16_t private_data) const {
    return (settings->private_data & private_data) != 0 && getuid() != 0 &&
           getuid() != settings->slurm_user_id;
}

Result<ClusterReport> load_cluster_report() {
    if (const auto reached = reach_controller(); !reached) return tl::unexpected(reached.error());
    ClusterReport report;
    slurm_conf_t* settings = nullptr;
    if (slurm_load_ctl_conf(0, &settings) != SLURM_SUCCESS)
        return slurm_failure("read the controller's settings");
    report.settings.reset(settings, slurm_free_ctl_conf);
    node_info_msg_t* nodes = nullptr;
    if (slurm_load_node(0, &nodes, SHOW_ALL | SHOW_DETAIL) != SLURM_SUCCESS)
        return slurm_failure("list the nodes");
    report.nodes.reset(nodes, slurm_free_node_info_msg);
    partition_info_msg_t* partitions = nullptr;
    if (slurm_load_partitions(0, &partitions, SHOW_ALL) != SLURM_SUCCESS)
        return slurm_failure("list the partitions");
    report.partitions.reset(partitions, slurm_free_partition_info_msg);
    return report;
}

Result<ClusterFacts> facts_of(const ClusterReport& report) {
    ClusterFacts facts{
        .inventory = inventory_of(report),
        .node = [nodes = report.nodes](NodeId node) { return spec_of(*nodes, node); },
        .gpu_cores = gpu_cores_of(*report.nodes),
        .memory = containment_of(*report.settings),
        .range_stays_light = esp_range_grows_lightly(),
        .preempt_type = text_of(report.settings->preempt_type),
        .slurm = rules_of(*report.settings)};
    for (const auto& each : report.all_partitions())
        facts.partitions[text_of(each.name)] = partition_of(each, *report.settings);
    return add_topologies(report, facts).map([&] { return std::move(facts); });
}

std::vector<NodeId> nodes_from_indices(const std::int32_t* pairs) {
    std::vector<NodeId> nodes;
    for (; pairs != nullptr && pairs[0] >= 0; pairs += 2) {
        for (auto at = pairs[0]; at <= pairs[1]; ++at)
            nodes.push_back(NodeId{static_cast<std::uint32_t>(at)});
    }
    return nodes;
}

}  // namespace espalier::cli
