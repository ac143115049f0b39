// SPDX-License-Identifier: GPL-2.0-or-later
#include "topology/idle_cluster.hpp"

#include <algorithm>
#include <cctype>
#include <charconv>
#include <set>
#include <vector>

namespace espalier {
namespace {

std::vector<std::string_view> words(std::string_view text, std::string_view separators) {
    std::vector<std::string_view> found;
    while (!text.empty()) {
        const auto length = std::min(text.find_first_of(separators), text.size());
        if (length > 0) found.push_back(text.substr(0, length));
        text.remove_prefix(std::min(length + 1, text.size()));
    }
    return found;
}

// Understands "a&b" and "a|b".
bool may_satisfy(std::string_view features, std::string_view constraint) {
    if (constraint.empty()) return true;
    const auto uses = [&](std::string_view marks) {
        return constraint.find_first_of(marks) != std::string_view::npos;
    };
    if (uses("*()!") || (uses("&,") && uses("|["))) return true;
    const auto have = words(features, ",");
    const auto has = [&](std::string_view name) { return std::ranges::count(have, name) > 0; };
    const auto wanted = words(constraint, "&,|[] ");
    return uses("|") ? std::ranges::any_of(wanted, has) : std::ranges::all_of(wanted, has);
}

struct GresEntry {
    std::string_view kind;
    std::uint32_t count = 1;
    std::string_view type;
    bool is_clear = true;  // false for "4G", which may be a count or a type, and for flags
};

bool starts_with_digit(std::string_view word) {
    return std::isdigit(static_cast<unsigned char>(word.front())) != 0;
}

bool same_name(std::string_view one, std::string_view other) {
    return std::ranges::equal(one, other, [](unsigned char left, unsigned char right) {
        return std::tolower(left) == std::tolower(right);
    });
}

std::vector<GresEntry> gres_entries(std::string_view resources) {
    std::vector<GresEntry> entries;
    for (auto entry : words(resources, ",")) {
        // Nodes add sockets or indices, as in "gpu:2(IDX:0,3)".
        const auto bracket = entry.find('(');
        if (bracket == entry.npos && entry.find_first_not_of("0123456789-)") == entry.npos)
            continue;
        entry =
            entry.substr(0, entry.ends_with(')') || entry.find(')') == entry.npos ? entry.rfind('(')
                                                                                  : entry.npos);
        auto parts = words(entry, ":/=");
        if (!parts.empty() && parts.front() == "gres") parts.erase(parts.begin());
        if (parts.empty()) continue;
        // A last part that is no number is a type, as in "gpu:2080ti", and means one.
        const auto* end = parts.back().data() + parts.back().size();
        std::uint32_t count = 1;
        const bool counted = std::from_chars(parts.back().data(), end, count).ptr == end;
        const auto names = parts.size() - (counted ? 1 : 0);
        const bool is_clear = (counted || !starts_with_digit(parts.back())) && names <= 2 &&
                              std::ranges::count(parts, "no_consume") == 0;
        entries.push_back({.kind = parts.front(),
                           .count = counted ? count : 1,
                           .type = is_clear && names == 2 ? parts[1] : "",
                           .is_clear = is_clear});
    }
    return entries;
}

// The most that a node may have of a kind. Only GPUs go by their type, since shares of a GPU take
// theirs from gres.conf.
std::uint64_t most_gres(const std::vector<GresEntry>& node, std::string_view kind,
                        std::string_view type) {
    std::uint64_t most = 0;
    for (const auto& entry : node) {
        if (!same_name(entry.kind, kind)) continue;
        if (!entry.is_clear) return unlimited;
        if (kind != "gpu" || type.empty() || entry.type.empty() || same_name(entry.type, type))
            most += entry.count;
    }
    return most;
}

// Unset if the node lacks some of the job's GRES.
std::optional<std::uint32_t> usable_gpus(const NodeSpec& node, const NodeNeeds& needs) {
    std::uint64_t gpus = node.gpus;
    if (node.gres && !(needs.gres.empty() && needs.gpu_type.empty())) {
        const auto have = gres_entries(*node.gres);
        for (const auto& wanted : gres_entries(needs.gres)) {
            if (most_gres(have, wanted.kind, wanted.type) < wanted.count) return std::nullopt;
        }
        if (!needs.gpu_type.empty()) gpus = std::min(gpus, most_gres(have, "gpu", needs.gpu_type));
    }
    if (needs.cpus_per_gpu > 0)
        gpus = std::min<std::uint64_t>(gpus, node.cpus / needs.cpus_per_gpu);
    if (needs.memory_mb_per_gpu > 0)
        gpus = std::min(gpus, node.memory_mb / needs.memory_mb_per_gpu);
    if (gpus < needs.gpus) return std::nullopt;
    return static_cast<std::uint32_t>(gpus);
}

}  // namespace

std::uint64_t least_memory_mb(const NodeSpec& node, const NodeNeeds& needs) {
    const auto threads = std::max(node.threads_per_core, 1U);
    const auto charged_cpus =
        node.cpus_are_exact ? node.cpus / threads * std::min(threads, needs.charged_threads) : 0;
    return std::max({needs.memory_mb, needs.memory_mb_per_gpu * needs.gpus,
                     needs.memory_mb_per_cpu * charged_cpus});
}

std::optional<Candidate> idle_candidate(const NodeSpec& node, const NodeNeeds& needs) {
    const auto gpus = usable_gpus(node, needs);
    if (!gpus || node.cpus < needs.cpus || node.memory_mb < least_memory_mb(node, needs) ||
        !may_satisfy(node.features, needs.constraint)) {
        return std::nullopt;
    }
    const auto cores = node.cpus / std::max(node.threads_per_core, 1U);
    std::uint64_t cpus = node.cpus;
    if (needs.threads_per_core > 0 && needs.threads_per_core < node.threads_per_core) {
        cpus = std::uint64_t{std::max(cores, 1U)} * needs.threads_per_core;
    }
    if (needs.memory_mb_per_cpu > 0)
        cpus = std::min(cpus, node.memory_mb / needs.memory_mb_per_cpu);
    if (needs.cpus_per_task > 0) {
        auto tasks = cpus / needs.cpus_per_task;
        if (needs.gpus_per_task > 0) {
            tasks = std::min<std::uint64_t>(tasks, *gpus / needs.gpus_per_task);
        }
        cpus = tasks * needs.cpus_per_task;
    }
    if (cpus == 0) return std::nullopt;
    return Candidate{.node = node.id,
                     .cpus = static_cast<std::uint32_t>(cpus),
                     .gpus = *gpus,
                     .required = node.required,
                     .weight = node.weight,
                     .cores = cores,
                     .free_cpus = node.cpus,
                     .idle = true,
                     .idle_gpus = node.gpus};
}

std::uint32_t gpus_in(std::string_view resources) {
    std::uint32_t most = 0;
    for (const auto& entry : gres_entries(resources)) {
        if (entry.kind == "gpu") most = std::max(most, entry.count);
    }
    return most;
}

NodeNeeds with_gpu_terms(NodeNeeds needs, std::span<const std::string_view> lists,
                         std::uint32_t cpus_per_gpu, std::uint64_t memory_mb_per_gpu) {
    std::set<std::string_view> types;
    for (const auto list : lists) {
        for (const auto& entry : gres_entries(list)) {
            if (entry.kind == "gpu") types.insert(entry.type);
        }
    }
    if (types.size() == 1) needs.gpu_type = *types.begin();
    needs.cpus_per_gpu = cpus_per_gpu;
    needs.memory_mb_per_gpu = memory_mb_per_gpu;
    if (memory_mb_per_gpu > 0) needs.memory_mb = needs.memory_mb_per_cpu = 0;
    return needs;
}

std::vector<std::string> gres_kinds_in(std::string_view resources) {
    std::vector<std::string> kinds;
    for (const auto& entry : gres_entries(resources)) {
        if (entry.count > 0) kinds.emplace_back(entry.kind);
    }
    return kinds;
}

std::vector<std::string> gres_names_in(std::string_view resources) {
    std::vector<std::string> names;
    for (const auto& entry : gres_entries(resources)) {
        if (entry.count == 0) continue;
        auto& name = names.emplace_back(entry.kind);
        if (!entry.type.empty()) name += ':';
        for (const unsigned char each : entry.type) name += static_cast<char>(std::tolower(each));
    }
    return names;
}

}  // namespace espalier
