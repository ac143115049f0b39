// SPDX-License-Identifier: GPL-2.0-or-later
#include "schedule/room.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>
#include <set>

namespace espalier {
namespace {

// On as many nodes as the job may have, of which those that it names are some.
std::uint64_t most_of(std::vector<Candidate> nodes, std::uint32_t Candidate::*resource,
                      std::uint32_t max_nodes) {
    const auto last = nodes.begin() + std::min<std::size_t>(nodes.size(), max_nodes);
    std::ranges::nth_element(nodes, last, std::greater{}, [&](const Candidate& node) {
        return std::pair(node.required, node.*resource);
    });
    return std::accumulate(
        nodes.begin(), last, std::uint64_t{0},
        [&](std::uint64_t sum, const Candidate& node) { return sum + node.*resource; });
}

std::string amount(std::uint64_t count, std::string_view unit) {
    return fmt::format("{} {}{}", count, unit, count == 1 || unit == "MB" ? "" : "s");
}

struct Lack {
    std::string asked;
    std::string offered;
};

// What each node of the job needs and none of these has.
std::optional<Lack> lack_on_a_node(std::span<const NodeSpec> nodes, const NodeNeeds& needs,
                                   std::string_view node_words) {
    if (nodes.empty()) return std::nullopt;
    const auto lack = [&](std::uint64_t asked, std::uint64_t offered, std::string_view unit,
                          const std::string& why) {
        return Lack{fmt::format("{} on {}{}", amount(asked, unit), node_words, why),
                    amount(offered, unit)};
    };
    const auto for_each = [](std::uint64_t asked, std::uint64_t each, std::string_view unit,
                             std::string_view per) {
        return fmt::format(" ({} for each of {})", amount(each, unit), amount(asked / each, per));
    };
    const auto cpus = std::max({needs.cpus, needs.cpus_per_task, 1U});
    const auto most_cpus = std::ranges::max(nodes, {}, &NodeSpec::cpus).cpus;
    if (cpus > most_cpus) return lack(cpus, most_cpus, "CPU", "");
    if (const auto for_gpus = std::uint64_t{needs.cpus_per_gpu} * needs.gpus; for_gpus > most_cpus)
        return lack(for_gpus, most_cpus, "CPU",
                    for_each(for_gpus, needs.cpus_per_gpu, "CPU", "GPU"));

    const auto memory_on = [&](const NodeSpec& node) {
        return std::max(least_memory_mb(node, needs), needs.memory_mb_per_cpu * cpus);
    };
    const auto has_enough = [&](const NodeSpec& node) { return memory_on(node) <= node.memory_mb; };
    if (std::ranges::any_of(nodes, has_enough)) return std::nullopt;
    const auto largest = std::ranges::max(nodes, {}, &NodeSpec::memory_mb);
    const auto memory = memory_on(largest);
    std::string why;
    if (memory == needs.memory_mb_per_gpu * needs.gpus) {
        why = for_each(memory, needs.memory_mb_per_gpu, "MB", "GPU");
    } else if (memory > std::max(needs.memory_mb, needs.memory_mb_per_cpu * cpus)) {
        why = for_each(memory, needs.memory_mb_per_cpu, "MB", "CPU");
    }
    return lack(memory, largest.memory_mb, "MB", why);
}

std::optional<Lack> lack_in_total(std::span<const NodeSpec> nodes, const NodeNeeds& needs,
                                  const Request& request) {
    const auto candidates = idle_candidates(nodes, needs);
    if (candidates.size() < request.min_nodes) {
        return Lack{amount(request.min_nodes, "node"), amount(candidates.size(), "suitable node")};
    }
    const auto on_nodes =
        request.max_nodes < candidates.size() ? " on " + amount(request.max_nodes, "node") : "";
    if (const auto cpus = most_of(candidates, &Candidate::cpus, request.max_nodes);
        cpus < request.cpus) {
        const auto memory =
            needs.memory_mb_per_cpu > 0 &&
                    cpus < most_of(candidates, &Candidate::free_cpus, request.max_nodes)
                ? fmt::format(" with {} each", amount(needs.memory_mb_per_cpu, "MB"))
                : "";
        return Lack{amount(request.cpus, "CPU") + memory + on_nodes, amount(cpus, "CPU")};
    }
    if (const auto gpus = most_of(candidates, &Candidate::gpus, request.max_nodes);
        gpus < request.gpus) {
        return Lack{amount(request.gpus, "GPU") + on_nodes, amount(gpus, "GPU")};
    }
    return std::nullopt;
}

// Each node might have most of the job's GPUs and their shares, but not all nodes at once.
std::optional<Lack> lack_with_its_gpus(std::span<const NodeSpec> nodes, const Request& request,
                                       Restriction restriction) {
    const auto total = restriction.gpus.total;
    if (total == 0 || restriction.gpus.is_fixed()) return std::nullopt;
    std::uint64_t cpus_of_a_gpu = 0;
    for (const auto& node : nodes) {
        const auto* division = restriction.plan->division_of(node.id);
        if (node.gpus > 0 && (division == nullptr || division->gpus.empty())) return std::nullopt;
        for (const auto& gpu : division ? std::span(division->gpus) : std::span<const GpuShare>{})
            cpus_of_a_gpu =
                std::max<std::uint64_t>(cpus_of_a_gpu, gpu.cores.size() * node.threads_per_core);
    }
    restriction.gpus = {};
    std::vector<Candidate> rests;
    for (const auto& node : restricted(nodes, restriction)) {
        if (node.gpus > 0) rests.push_back({.node = node.id, .cpus = node.cpus});
    }
    const auto cpus = total * cpus_of_a_gpu +
                      most_of(rests, &Candidate::cpus, std::min(request.max_nodes, total));
    if (cpus >= request.cpus) return std::nullopt;
    return Lack{amount(request.cpus, "CPU"), amount(cpus, "CPU")};
}

// Those that are `left` of the nodes that would suit the job but for the restriction.
std::vector<NodeSpec> otherwise_suitable(std::span<const NodeSpec> left,
                                         std::span<const Candidate> suitable) {
    std::set<NodeId> ids;
    for (const auto& candidate : suitable) ids.insert(candidate.node);
    std::vector<NodeSpec> nodes;
    std::ranges::copy_if(left, std::back_inserter(nodes),
                         [&](const NodeSpec& node) { return ids.contains(node.id); });
    return nodes;
}

std::optional<Lack> lack_on_a_named_node(std::span<const NodeSpec> nodes, const NodeNeeds& needs) {
    for (const auto& node : nodes) {
        if (!node.required) continue;
        if (auto lack = lack_on_a_node({&node, 1}, needs, "a node that it names")) return lack;
    }
    return std::nullopt;
}

std::size_t usable_required(std::span<const NodeSpec> nodes, const NodeNeeds& needs) {
    return std::ranges::count_if(
        nodes, [&](const NodeSpec& node) { return node.required && idle_candidate(node, needs); });
}

}  // namespace

std::vector<Candidate> idle_candidates(std::span<const NodeSpec> nodes, const NodeNeeds& needs) {
    std::vector<Candidate> candidates;
    for (const auto& node : nodes) {
        if (const auto candidate = idle_candidate(node, needs)) candidates.push_back(*candidate);
    }
    return candidates;
}

bool could_hold(std::span<const NodeSpec> nodes, const NodeNeeds& needs, const Request& request) {
    return !lack_in_total(nodes, needs, request);
}

bool could_hold(std::span<const NodeSpec> nodes, const NodeNeeds& needs, const Request& request,
                const Restriction& restriction) {
    return could_hold(restricted(nodes, restriction), needs, request) &&
           !lack_with_its_gpus(nodes, request, restriction);
}

Result<void> check_pool_fit(std::span<const NodeSpec> nodes, const NodeNeeds& needs,
                            const Request& request, const Restriction& restriction) {
    const auto left = restricted(nodes, restriction);
    auto lack = lack_in_total(left, needs, request);
    if (!lack) lack = lack_with_its_gpus(nodes, request, restriction);
    const bool loses_required = usable_required(left, needs) < usable_required(nodes, needs);
    // What is too large anyway, Slurm judges.
    if ((!lack && !loses_required) || !could_hold(nodes, needs, request)) return {};

    const auto where = describe(restriction, nodes);
    const auto suitable = otherwise_suitable(left, idle_candidates(nodes, needs));
    if (const auto on_a_node = lack_on_a_node(suitable, needs, "one node")) lack = on_a_node;
    if (const auto on_named = lack_on_a_named_node(left, needs)) lack = on_named;
    if (!lack) {
        return failure(
            fmt::format("the job does not fit {} on every node that it names; change --nodelist, "
                        "or ask for less",
                        where));
    }
    return failure(fmt::format("the job needs {}, but {} it can have at most {}; ask for less{}",
                               lack->asked, where, lack->offered,
                               restriction.allowed               ? ", or name more nodes"
                               : restriction.gpus.wishes.empty() ? ""
                                                                 : ", or for more GPUs"));
}

}  // namespace espalier
