// SPDX-License-Identifier: GPL-2.0-or-later
#include "mpi/openmpi_defaults.hpp"

#include <algorithm>
#include <array>
#include <vector>

#include "base/text.hpp"

namespace espalier {
namespace {

// One of each pair is for Open MPI 4, the other for 5.
constexpr std::array binding_variables{"OMPI_MCA_hwloc_base_binding_policy",
                                       "PRTE_MCA_hwloc_default_binding_policy"};
constexpr std::array mapping_variables{"OMPI_MCA_rmaps_base_mapping_policy",
                                       "PRTE_MCA_rmaps_default_mapping_policy"};
constexpr std::array own_node_variables{"OMPI_MCA_ras_base_launch_orted_on_hn",
                                        "PRTE_MCA_ras_base_launch_orted_on_hn"};

// An option or a parameter of the user's.
struct Setting {
    std::string name;
    std::string value;
};

Setting setting_of(std::string_view name, std::string_view value) {
    const auto trimmed = [](std::string_view text) {
        constexpr std::string_view padding = " \t\r-\"'";
        text.remove_prefix(std::min(text.find_first_not_of(padding), text.size()));
        return std::string(text.substr(0, text.find_last_not_of(padding) + 1));
    };
    return {.name = lowercase(trimmed(name)), .value = trimmed(value)};
}

std::vector<Setting> users_settings(const MpirunCall& call, const Environment& environment) {
    std::vector<Setting> settings;
    const auto add_assignment = [&](std::string_view text) {
        const auto equals = text.find('=');
        if (equals == text.npos) return false;
        settings.push_back(setting_of(text.substr(0, equals), text.substr(equals + 1)));
        return true;
    };
    const auto& words = call.arguments;
    for (std::size_t at = 0; at < words.size(); ++at) {
        const bool is_name =
            words[at].starts_with('-') || (at > 0 && words[at - 1].ends_with("mca"));
        if (!is_name || add_assignment(words[at])) continue;
        settings.push_back(setting_of(words[at], at + 1 < words.size() ? words[at + 1] : ""));
    }
    const auto home = value_in(environment, "HOME").value_or("");
    for (const char* file : {"/.openmpi/mca-params.conf", "/.prte/mca-params.conf"}) {
        const auto text = call.text_of(home + file);
        for (const auto line : split(text, '\n')) add_assignment(line.substr(0, line.find('#')));
    }
    for (const auto& [name, value] : environment) {
        if ((name.starts_with("OMPI_MCA_") || name.starts_with("PRTE_MCA_")) &&
            !has_edited_value(environment, name)) {
            settings.push_back(setting_of(name, value));
        }
    }
    return settings;
}

// Whether the text has one of these as a word, in any letter case. A word may be a host's name.
bool has_word(std::string_view text, std::span<const std::string_view> wanted) {
    auto spaced = lowercase(text);
    std::ranges::replace_if(
        spaced, [](char c) { return std::string_view(":,=\t\r\n").find(c) != std::string::npos; },
        ' ');
    return std::ranges::any_of(split(spaced, ' '),
                               [&](auto word) { return std::ranges::count(wanted, word) > 0; });
}

bool has_word(std::string_view text, std::string_view wanted) {
    return has_word(text, std::span(&wanted, 1));
}

bool is_mapping(const Setting& setting) {
    return setting.name == "map-by" || setting.name == "ppr" ||
           setting.name.ends_with("_mapping_policy");
}

// A mapping binds as well once it names cores or a part of the node; slot and node do not.
bool mapping_binds(std::string_view mapping) {
    constexpr std::array<std::string_view, 11> parts{"hwthread", "core",    "l1cache", "l2cache",
                                                     "l3cache",  "numa",    "socket",  "package",
                                                     "pe",       "pe-list", "rankfile"};
    return has_word(mapping, parts);
}

bool binds(const Setting& setting) {
    constexpr std::array<std::string_view, 9> options{"cpus-per-proc", "cpus-per-rank", "cpu-set",
                                                      "cpu-list",      "rankfile",      "rf",
                                                      "npersocket",    "bycore",        "bysocket"};
    const auto& name = setting.name;
    if (is_mapping(setting)) return mapping_binds(setting.value);
    return name.starts_with("bind-to") || name.ends_with("_binding_policy") ||
           std::ranges::count(options, name) > 0;
}

void withdraw_stacks_binding(Environment& environment) {
    for (const char* name : binding_variables) {
        if (has_edited_value(environment, name)) environment.erase(name);
    }
    for (const char* name : mapping_variables) {
        if (has_edited_value(environment, name) && has_word(environment[name], "pe")) {
            environment.erase(name);
        }
    }
}

bool stack_maps_cores(const Environment& environment) {
    return std::ranges::any_of(mapping_variables, [&](const char* name) {
        return mapping_binds(value_in(environment, name).value_or(""));
    });
}

// The batch script and salloc's shell have no number, or one of those at the top of the range.
bool is_in_numbered_step(const Environment& environment) {
    return parse_digits<int>(value_in(environment, "SLURM_STEP_ID").value_or("")).has_value();
}

// With a daemon on its own node, mpirun knows that node only by Slurm's name, and refuses a list of
// hosts that calls it localhost or anything else.
bool may_rename_node(const Setting& setting, const MpirunCall& call, const std::string& node) {
    const auto& name = setting.name;
    if (name == "app" || (is_mapping(setting) && has_word(setting.value, "file"))) return true;
    const bool is_file =
        name.ends_with("hostfile") || name == "machinefile" || name == "rankfile" || name == "rf";
    if (!is_file && name != "h" && name != "host") return false;
    const auto hosts = is_file ? call.text_of(setting.value) : setting.value;
    return !has_word(hosts, node) || has_word(hosts, "localhost");
}

// mpirun starts the ranks of its own node by itself, and Slurm sends a job's signals to no process
// of the batch script. In a step, mpirun gets them, and must keep to the step's CPUs.
bool needs_daemon_on_own_node(std::span<const Setting> settings, const MpirunCall& call,
                              const Environment& environment) {
    const auto node = lowercase(value_in(environment, "SLURMD_NODENAME").value_or(""));
    return call.has_srun && !node.empty() && !is_in_numbered_step(environment) &&
           std::ranges::none_of(settings, [&](const Setting& setting) {
               return setting.name.ends_with("launch_orted_on_hn") ||
                      may_rename_node(setting, call, node);
           });
}

}  // namespace

void set_mpirun_defaults(const MpirunCall& call, Environment& environment) {
    const auto settings = users_settings(call, environment);
    const auto cpus =
        parse_digits<unsigned>(value_in(environment, "SLURM_CPUS_PER_TASK").value_or(""));
    if (std::ranges::any_of(settings, binds)) {
        withdraw_stacks_binding(environment);
    } else if (cpus > 1U && !stack_maps_cores(environment)) {
        // Each rank, with all its threads, would be bound to one core.
        for (const char* name : binding_variables) environment.emplace(name, "none");
    }
    if (!needs_daemon_on_own_node(settings, call, environment)) return;
    for (const char* name : own_node_variables) environment.emplace(name, "1");
}

}  // namespace espalier
