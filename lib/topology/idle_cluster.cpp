// SPDX-License-Identifier: GPL-2.0-or-later
#include "topology/idle_cluster.hpp"

#include <algorithm>
#include <charconv>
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
};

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
        if (std::from_chars(parts.back().data(), end, count).ptr != end) count = 1;
        entries.push_back({parts.front(), count});
    }
    return entries;
}

}  // namespace

std::optional<Candidate> idle_candidate(const NodeSpec& node, const NodeNeeds& needs) {
    if (node.cpus < needs.cpus || node.memory_mb < needs.memory_mb || node.gpus < needs.gpus ||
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
            tasks = std::min<std::uint64_t>(tasks, node.gpus / needs.gpus_per_task);
        }
        cpus = tasks * needs.cpus_per_task;
    }
    if (cpus == 0) return std::nullopt;
    return Candidate{.node = node.id,
                     .cpus = static_cast<std::uint32_t>(cpus),
                     .gpus = node.gpus,
                     .required = node.required,
                     .weight = node.weight,
                     .cores = cores,
                     .free_cpus = node.cpus,
                     .idle = true};
}

std::uint32_t gpus_in(std::string_view resources) {
    std::uint32_t most = 0;
    for (const auto& entry : gres_entries(resources)) {
        if (entry.kind == "gpu") most = std::max(most, entry.count);
    }
    return most;
}

std::vector<std::string> gres_kinds_in(std::string_view resources) {
    std::vector<std::string> kinds;
    for (const auto& entry : gres_entries(resources)) {
        if (entry.count > 0) kinds.emplace_back(entry.kind);
    }
    return kinds;
}

}  // namespace espalier
