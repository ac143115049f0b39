// SPDX-License-Identifier: GPL-2.0-or-later
#include "programs/espalier/parsed_cluster.hpp"

#include <algorithm>
#include <memory>

#include "base/text.hpp"
#include "programs/espalier/check/containment.hpp"
#include "programs/espalier/input.hpp"
#include "programs/espalier/inventory.hpp"
#include "programs/espalier/parsed_topologies.hpp"
#include "schedule/gres_counts.hpp"
#include "schedule/node_gres.hpp"
#include "slurm/client/api.h"

namespace espalier::cli {
namespace {

std::uint32_t count_of(const ParserRecord& record, std::string_view key) {
    return static_cast<std::uint32_t>(record.number(key));
}

// The number after `key` in a list such as "defer,bf_window=60".
std::optional<std::uint64_t> parameter(const std::string& list, std::string_view key) {
    const auto plain = lowercase(list);
    for (const auto item : split(plain, ',')) {
        if (item.starts_with(key)) return parse_digits<std::uint64_t>(item.substr(key.size()));
    }
    return std::nullopt;
}

bool has_flag(const std::string& list, std::string_view flag) {
    return lowercase(list).find(flag) != std::string::npos;
}

bool is_in_service(std::uint32_t state) {
    const auto base = state & NODE_STATE_BASE;
    return base != NODE_STATE_DOWN && base != NODE_STATE_FUTURE && base != NODE_STATE_ERROR &&
           (state & (NODE_STATE_DRAIN | NODE_STATE_FAIL)) == 0;
}

Machine machine_of(const ParserRecord& node, const ParserRecord& settings) {
    const auto memory = node.number("real_memory");
    // As in the controller, a node whose CPUs= counts its cores has one thread on each.
    Machine machine{.name = node.text("name"),
                    .sockets = count_of(node, "sockets"),
                    .cores_per_socket = count_of(node, "cores"),
                    .threads_per_core = std::max(count_of(node, "tpc"), 1U),
                    .memory_mb = memory - std::min(node.number("mem_spec_limit"), memory),
                    .specialised_cores = {}};
    set_gres(machine, node.text("gres"));
    specialise_cores(machine, node.text("cpu_spec_list"), count_of(node, "core_spec_cnt"),
                     has_flag(settings.text("sched_params"), "spec_cores_first"));
    return machine;
}

struct OwnedSpec {
    NodeSpec spec;
    std::string features;
    std::string gres;
};

void add_nodes(const ParserAnswer& answer, const ParserRecord& settings, OfflineCluster& cluster) {
    auto& facts = cluster.facts;
    const auto specs = std::make_shared<std::vector<OwnedSpec>>();
    for (const auto& node : answer.all("node")) {
        const NodeId id{static_cast<std::uint32_t>(specs->size())};
        const auto gpus = static_cast<std::uint32_t>(
            espalier::count_of(read_gres(node.text("gres")), {.kind = "gpu"}));
        specs->push_back({.spec = {.id = id,
                                   .cpus = count_of(node, "cpus"),
                                   .threads_per_core = count_of(node, "tpc"),
                                   .memory_mb = node.number("real_memory"),
                                   .gpus = gpus,
                                   .weight = count_of(node, "weight"),
                                   .features = {}},
                          .features = node.text("features"),
                          .gres = node.text("gres")});
        facts.inventory.nodes.push_back(machine_of(node, settings));
        if (!is_in_service(count_of(node, "node_state"))) cluster.out_of_service.push_back(id);
        if (const auto kept = gpus * node.number("cores_per_gpu"); kept > 0)
            facts.gpu_cores[id].count = std::min<std::uint64_t>(kept, UINT16_MAX);
    }
    facts.node = [specs](NodeId id) -> std::optional<NodeSpec> {
        if (index_of(id) >= specs->size()) return std::nullopt;
        const auto& owned = (*specs)[index_of(id)];
        auto spec = owned.spec;
        spec.features = owned.features;
        spec.gres = owned.gres;
        return spec;
    };
}

// The partition's own, or else the cluster's.
MemorySetting memory_setting(const ParserRecord& partition, const ParserRecord& settings,
                             const char* key) {
    const auto own = partition.number(key);
    const auto value = (own & ~MEM_PER_CPU) != 0 ? own : settings.number(key);
    return {.mb = value & ~MEM_PER_CPU, .per_cpu = (value & MEM_PER_CPU) != 0};
}

JobDefaults defaults_of(const ParserRecord& partition, const ParserRecord& settings) {
    const auto for_gpus = [&](const char* key) {
        return parameter(partition.text("job_defaults"), key)
            .value_or(parameter(settings.text("job_defaults"), key).value_or(0));
    };
    return {.memory = memory_setting(partition, settings, "def_mem_per_cpu"),
            .cpus_per_gpu = static_cast<std::uint32_t>(for_gpus("defcpupergpu=")),
            .memory_mb_per_gpu = for_gpus("defmempergpu=")};
}

Partition::State state_of(const ParserRecord& partition) {
    const auto state = partition.number("state_up");
    if (state == PARTITION_UP) return Partition::State::up;
    if (state == PARTITION_DOWN) return Partition::State::down;
    return state == PARTITION_DRAIN ? Partition::State::drain : Partition::State::inactive;
}

Partition partition_of(const ParserRecord& partition, const ParserRecord& settings) {
    const auto cluster_units = settings.number("select_type_param");
    const auto units = esp_parameters_in_force(cluster_units, partition.number("cr_type"));
    const auto sharing = count_of(partition, "max_share");
    return {.priority_tier = count_of(partition, "priority_tier"),
            .is_exclusive = sharing == 0,
            .forces_sharing = (sharing & SHARED_FORCE) != 0,
            .counts_memory = (units & CR_MEMORY) != 0,
            .allocates_sockets = (units & CR_SOCKET) != 0,
            .gives_way = partition.number("gives_way") != 0,
            .prefers_least_loaded = (partition.number("flags") & PART_FLAG_LLN) != 0 ||
                                    ((cluster_units | partition.number("cr_type")) & CR_LLN) != 0,
            .jobs_per_core = std::max(sharing & ~SHARED_FORCE, 1U),
            .state = state_of(partition),
            .limits = {.min_nodes = count_of(partition, "min_nodes"),
                       .max_nodes = count_of(partition, "max_nodes"),
                       .max_cpus_per_node = count_of(partition, "max_cpus_per_node"),
                       .max_minutes = count_of(partition, "max_time"),
                       .max_memory = memory_setting(partition, settings, "max_mem_per_cpu")},
            .defaults = defaults_of(partition, settings)};
}

SlurmRules rules_of(const ParserRecord& settings) {
    const auto units = settings.number("select_type_param");
    SlurmRules rules{
        .allocates_threads = (units & CR_CPU) != 0,
        .one_task_per_core = (units & CR_ONE_TASK_PER_CORE) != 0,
        .jobs_may_specialise = settings.number("jobs_may_specialise") != 0,
        .topology_is_optional = has_flag(settings.text("topology_param"), "topooptional"),
        .is_dragonfly = has_flag(settings.text("topology_param"), "dragonfly"),
        .packs_serial_at_end = has_flag(settings.text("sched_params"), "pack_serial_at_end"),
        .needs_all_partitions = settings.number("enforce_part_limits") == PARTITION_ENFORCE_ALL};
    auto licences = settings.text("licenses");
    std::ranges::replace(licences, ';', ',');
    for (const auto item : split(licences, ',')) {
        const auto colon = item.find_first_of(":=");
        if (item.empty()) continue;
        rules.licences[std::string(item.substr(0, colon))] +=
            colon == item.npos ? 1
                               : parse_digits<std::uint32_t>(item.substr(colon + 1)).value_or(0);
    }
    return rules;
}

}  // namespace

OfflineCluster cluster_of(const ParserAnswer& answer, const ConfFile& conf) {
    const auto& settings = answer.all("settings").front();
    OfflineCluster cluster;
    auto& facts = cluster.facts;
    auto& inventory = facts.inventory;
    add_nodes(answer, settings, cluster);
    add_lookups(inventory);
    const auto units = esp_parameters_in_force(settings.number("select_type_param"), 0);
    inventory.gres_types = gres_kinds_in(settings.text("gres_plugins"));
    inventory.allocates_cores = (units & (CR_CORE | CR_CPU)) != 0;
    inventory.allocates_memory = (units & CR_MEMORY) != 0;
    inventory.folder = conf.path.parent_path();
    facts.memory = check_containment(conf).memory;
    facts.nodes_may_join = settings.number("max_node_cnt") > inventory.nodes.size();
    facts.min_priority_to_reserve =
        parameter(settings.text("sched_params"), "bf_min_prio_reserve=").value_or(0);
    facts.priorities_are_flat = has_flag(settings.text("priority_type"), "multifactor") &&
                                settings.number("priorities_have_weights") == 0;
    facts.range_stays_light = esp_range_grows_lightly();
    facts.preempt_type = settings.text("preempt_type");
    facts.slurm = rules_of(settings);

    auto [names, topologies] = topologies_of(answer, inventory);
    facts.topologies = std::move(topologies);
    for (const auto& each : answer.all("partition")) {
        const auto& name = each.text("name");
        auto& partition = facts.partitions[name] = partition_of(each, settings);
        if (const auto found = std::ranges::find(names, each.text("topology"));
            found != names.end())
            partition.topology = found - names.begin();
        inventory.partitions[name] = nodes_numbered(each.text("nodes"));
        if ((each.number("flags") & PART_FLAG_DEFAULT) != 0) cluster.default_partition = name;
    }
    return cluster;
}

}  // namespace espalier::cli
