// SPDX-License-Identifier: GPL-2.0-or-later
#include "programs/espalier/slurm_conf.hpp"

#include <fmt/core.h>
#include <algorithm>
#include <numeric>

#include "base/text.hpp"
#include "conf/conf_lines.hpp"
#include "programs/espalier/hostlist.hpp"
#include "programs/espalier/input.hpp"
#include "programs/espalier/inventory.hpp"
#include "slurm/client/api.h"

namespace espalier::cli {
namespace {

using Fields = std::map<std::string, std::string>;

Fields fields_of(const ConfLine& line, Fields defaults) {
    for (const auto& setting : line.settings) defaults[lowercase(setting.key)] = setting.value;
    return defaults;
}

std::string text_in(const Fields& fields, std::initializer_list<const char*> keys) {
    for (const auto* key : keys) {
        if (const auto found = fields.find(key); found != fields.end()) return found->second;
    }
    return "";
}

std::uint32_t number_in(const Fields& fields, const char* key, std::uint32_t otherwise) {
    return parse_digits<std::uint32_t>(text_in(fields, {key})).value_or(otherwise);
}

void store(const ConfLine& line, ConfFile& file) {
    for (const auto& each : line.settings) {
        file.values[lowercase(each.key)] = {each.value, line.where};
    }
}

Machine machine_of(const Fields& fields) {
    const auto count = [&](const char* key) {
        return std::clamp(number_in(fields, key, 1), 1U, 65535U);
    };
    Machine machine;
    machine.cores_per_socket = count("corespersocket");
    machine.threads_per_core = count("threadspercore");
    const auto cpus = std::max(count("cpus"), count("procs"));
    machine.sockets = std::max(1U, cpus / machine.cores_per_socket / machine.threads_per_core);
    if (fields.contains("sockets")) machine.sockets = count("sockets");
    if (fields.contains("socketsperboard"))
        machine.sockets = count("socketsperboard") * count("boards");
    machine.sockets = std::clamp(machine.sockets, 1U, 65535U / machine.cores_per_socket);
    const auto memory = number_in(fields, "realmemory", 1);
    machine.memory_mb = memory - std::min(memory, number_in(fields, "memspeclimit", 0));
    machine.gres = gres_kinds_in(text_in(fields, {"gres"}));
    specialise_cores(machine, text_in(fields, {"cpuspeclist"}),
                     number_in(fields, "corespeccount", 0));
    return machine;
}

// Slurm gives each GPU its own, whatever their types.
std::uint32_t gpu_core_count(const Fields& fields) {
    const auto gres = text_in(fields, {"gres"});
    std::uint64_t gpus = 0;
    for (const auto entry : split(gres, ',')) gpus += gpus_in(entry);
    return std::min<std::uint64_t>(
        std::min<std::uint64_t>(gpus, 65535) * number_in(fields, "restrictedcorespergpu", 0),
        65535);
}

// The bits of SelectTypeParameters that say what Slurm hands out.
std::uint16_t units_in(const std::string& setting) {
    const auto parameters = lowercase(setting);
    std::uint16_t units = 0;
    for (auto word : split(parameters, ',')) {
        if (word.ends_with("_memory")) {
            units |= CR_MEMORY;
            word.remove_suffix(std::string_view("_memory").size());
        }
        if (word == "cr_cpu") units |= CR_CPU;
        if (word == "cr_core") units |= CR_CORE;
        if (word == "cr_socket") units |= CR_SOCKET;
    }
    return units;
}

class Reader {
public:
    explicit Reader(SlurmConf& conf) : conf_(conf) {}

    void read(const ConfLine& line) {
        const auto& first = line.settings.front();
        const bool is_default = lowercase(first.value) == "default";
        if (first.is("NodeName")) {
            auto fields = fields_of(line, node_defaults_);
            if (!is_default) return add_nodes(fields, line.where);
            node_defaults_ = std::move(fields);
        } else if (first.is("PartitionName")) {
            (is_default ? partition_defaults_ : partitions_.emplace_back()) =
                fields_of(line, Fields(partition_defaults_));
        } else if (first.is("NodeSet")) {
            node_sets_[first.value] = fields_of(line, {});
        } else {
            store(line, conf_);
        }
    }

    void finish() {
        auto& inventory = conf_.inventory;
        add_lookups(inventory);
        inventory.folder = conf_.path.parent_path();
        inventory.gres_types = gres_kinds_in(conf_["GresTypes"].text);
        const auto unit = lowercase(conf_["SelectTypeParameters"].text);
        const auto has = [&](const char* part) { return unit.find(part) != unit.npos; };
        inventory.allocates_cores = !has("cr_socket") && !has("cr_memory");
        inventory.allocates_memory = unit.empty() || has("memory");
        conf_.particulars.nodes_may_join =
            parse_digits<std::uint32_t>(conf_["MaxNodeCount"].text).value_or(0) >
            conf_.specs.size();
        for (const auto& fields : partitions_) add_partition(fields);
        read_priorities();
    }

private:
    void add_nodes(const Fields& fields, const FileLine& where) {
        const auto names = expand_hostlist(fields.at("nodename"));
        if (!names) return conf_.findings.error(where, names.error().message);
        if (conf_.specs.size() + names->size() > max_nodes) {
            return conf_.findings.error(
                where,
                fmt::format("more than {} nodes, which is the limit; check the ranges", max_nodes));
        }
        auto machine = machine_of(fields);
        const auto cores = machine.sockets * machine.cores_per_socket;
        const auto usable = cores - static_cast<std::uint32_t>(machine.specialised_cores.size());
        const bool counts_cores = number_in(fields, "cpus", 0) == cores;
        const auto threads = counts_cores ? 1 : machine.threads_per_core;
        NodeSpec spec{{},
                      usable * threads,
                      threads,
                      machine.memory_mb,
                      gpus_in(text_in(fields, {"gres"})),
                      number_in(fields, "weight", 1),
                      conf_.features->emplace_back(text_in(fields, {"features", "feature"}))};
        const auto for_gpus = gpu_core_count(fields);
        for (const auto& name : *names) {
            machine.name = name;
            spec.id = NodeId{static_cast<std::uint32_t>(conf_.specs.size())};
            if (for_gpus > 0) conf_.particulars.gpu_cores[spec.id].count = for_gpus;
            conf_.inventory.nodes.push_back(machine);
            conf_.specs.push_back(spec);
            conf_.line_of_node.push_back(conf_.node_lines.size());
        }
        conf_.node_lines.push_back(where);
    }

    std::vector<NodeId> nodes_in(const std::string& list) const {
        auto nodes = conf_.inventory.known_nodes_in(list);
        for (const auto word : split(list, ',')) {
            const auto set = node_sets_.find(std::string(word));
            const bool all = lowercase(word) == "all";
            if (!all && set == node_sets_.end()) continue;
            const auto feature = all ? "" : text_in(set->second, {"feature"});
            for (const auto& spec : conf_.specs) {
                if (all || (!feature.empty() &&
                            std::ranges::count(split(spec.features, ','), feature) > 0)) {
                    nodes.push_back(spec.id);
                }
            }
            if (all) continue;
            const auto named = conf_.inventory.known_nodes_in(text_in(set->second, {"nodes"}));
            nodes.insert(nodes.end(), named.begin(), named.end());
        }
        std::ranges::sort(nodes);
        nodes.erase(std::unique(nodes.begin(), nodes.end()), nodes.end());
        return nodes;
    }

    void add_partition(const Fields& fields) {
        const auto& name = fields.at("partitionname");
        conf_.inventory.partitions[name] = nodes_in(text_in(fields, {"nodes"}));
        const auto units =
            esp_parameters_in_force(units_in(conf_["SelectTypeParameters"].text),
                                    units_in(text_in(fields, {"selecttypeparameters"})));
        if ((units & CR_MEMORY) == 0) conf_.particulars.partitions_without_memory.insert(name);
        if ((units & CR_SOCKET) != 0) conf_.particulars.partitions_by_socket.insert(name);
        conf_.scheduler.priority_tiers[name] =
            number_in(fields, "prioritytier", number_in(fields, "priority", 1));
        if (lowercase(text_in(fields, {"oversubscribe", "shared"})) == "exclusive") {
            conf_.scheduler.exclusive_partitions.insert(name);
        }
        if (lowercase(text_in(fields, {"default"})) == "yes") conf_.default_partition = name;
    }

    void read_priorities() {
        const auto parameters = lowercase(conf_["SchedulerParameters"].text);
        for (const auto each : split(parameters, ',')) {
            if (!each.starts_with("bf_min_prio_reserve=")) continue;
            conf_.scheduler.min_priority_to_reserve =
                parse_digits<std::uint64_t>(split(each, '=').back()).value_or(0);
        }
        const bool by_default = ESP_MULTIFACTOR_BY_DEFAULT && conf_["PriorityType"].text.empty();
        conf_.scheduler.priorities_are_flat =
            (by_default || conf_.lists("PriorityType", "multifactor")) &&
            std::ranges::none_of(conf_.values, [](const auto& each) {
                return each.first.starts_with("priorityweight") && each.second.text != "0";
            });
    }

    SlurmConf& conf_;
    Fields node_defaults_;
    Fields partition_defaults_;
    std::vector<Fields> partitions_;
    std::map<std::string, Fields> node_sets_;
};

}  // namespace

ConfValue ConfFile::operator[](std::string_view key) const {
    const auto found = values.find(lowercase(key));
    return found != values.end() ? found->second : ConfValue{"", {path, 1}};
}

bool ConfFile::lists(std::string_view key, std::string_view item) const {
    const auto list = lowercase((*this)[key].text);
    return std::ranges::any_of(split(list, ','),
                               [&](auto each) { return split(each, '/').back() == item; });
}

ConfFile read_conf_file(const std::filesystem::path& path) {
    ConfFile file;
    file.path = path;
    file.readable = read_conf_lines(path, reader_support(), file.findings,
                                    [&](const ConfLine& line) { store(line, file); });
    return file;
}

SlurmConf read_slurm_conf(const std::filesystem::path& path) {
    SlurmConf conf;
    conf.path = path;
    conf.features = std::make_shared<std::deque<std::string>>();
    Reader reader(conf);
    conf.readable = read_conf_lines(path, reader_support(), conf.findings,
                                    [&](const ConfLine& line) { reader.read(line); });
    reader.finish();
    if (conf.values.empty() && conf.findings.errors() == 0) {
        conf.findings.error({path, 1}, "the file has no settings; check that it is the right one");
    }
    conf.readable &= !conf.values.empty();
    return conf;
}

}  // namespace espalier::cli
