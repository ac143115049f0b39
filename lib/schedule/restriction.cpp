// SPDX-License-Identifier: GPL-2.0-or-later
#include "schedule/restriction.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <numeric>
#include <set>

#include "reserve/among.hpp"

namespace espalier {
namespace {

std::set<const Division*> divisions_of(std::span<const NodeSpec> nodes,
                                       const Restriction& restriction) {
    std::set<const Division*> divisions;
    for (const auto& node : nodes) {
        const auto* division = restriction.plan->division_of(node.id);
        if (division != nullptr && restriction.allows(node.id)) divisions.insert(division);
    }
    return divisions;
}

std::uint32_t usable_cores(const Division& division, const Access& access, bool own_core_spec,
                           std::span<const std::uint32_t> gpu_cores = {}) {
    std::set<std::uint32_t> lost(access.barred_cores.begin(), access.barred_cores.end());
    if (!own_core_spec)
        lost.insert(division.specialised_cores.begin(), division.specialised_cores.end());
    lost.insert(gpu_cores.begin(), gpu_cores.end());
    return division.cores - std::min<std::size_t>(division.cores, lost.size());
}

std::span<const std::uint32_t> gpu_cores_on(NodeId node, const Restriction& restriction) {
    if (restriction.gpu_cores == nullptr) return {};
    const auto found = restriction.gpu_cores->find(node);
    if (found == restriction.gpu_cores->end()) return {};
    return found->second.cores;
}

// Those that own the most, by `size`.
GpuSet largest_gpus(const Division& division, const GpuDemand& demand, auto size) {
    std::vector<std::size_t> numbers(std::min(division.gpus.size(), most_owning_gpus));
    std::iota(numbers.begin(), numbers.end(), 0);
    std::ranges::stable_sort(numbers, std::greater{},
                             [&](auto number) { return size(division.gpus[number]); });
    GpuSet gpus = 0;
    for (const auto& wish : demand.wishes) {
        auto left = wish.most;
        for (const auto number : numbers) {
            if (left == 0 || has_gpu(gpus, number) ||
                (!wish.type.empty() && division.gpus[number].type != wish.type)) {
                continue;
            }
            gpus |= GpuSet{1} << number;
            --left;
        }
    }
    return gpus;
}

Access widest_access(const Division& division, const Restriction& restriction) {
    const auto with_largest = [&](auto size) {
        return access_to(division, restriction.pools, restriction.side,
                         largest_gpus(division, restriction.gpus, size));
    };
    auto access = with_largest([](const GpuShare& gpu) { return gpu.cores.size(); });
    if (!division.gpus.empty())
        access.memory_mb =
            with_largest([](const GpuShare& gpu) { return gpu.memory_mb; }).memory_mb;
    return access;
}

// Where its pools yield, an exclusive job gets all GPUs and all that they own.
bool depends_on_gpus(std::span<const PoolSpec> pools, const Side& side) {
    for (std::size_t at = 0; at < pools.size(); ++at) {
        if (side.gpu_pools[at] && !(side.all_cores && pools[at].yields)) return true;
    }
    return false;
}

// An option that leaves nodes out goes into these two. The first is empty for a job with no such
// option, and equal for jobs that may have the same nodes.
std::string options_on_nodes(const JobRecord& record) {
    return record.among;
}

NodeChoice match_nodes(const Cluster& cluster, const JobRecord& record, std::string& problem) {
    auto match = match_among(record.among, cluster.inventory());
    if (match.problem.empty() && std::ranges::count(match.nodes, true) == 0)
        match.problem = fmt::format("'{}' matches no node; sinfo lists the nodes", record.among);
    if (!match.problem.empty()) problem = "--among: " + match.problem;
    return {.nodes = std::move(match.nodes), .words = "on the nodes of --among"};
}

}  // namespace

Result<AllowedNodes> check_allowed_nodes(const Cluster& cluster, const JobRecord& record) {
    if (options_on_nodes(record).empty()) return nullptr;
    std::string problem;
    auto choice = match_nodes(cluster, record, problem);
    if (!problem.empty()) return failure(problem);
    return std::make_shared<const NodeChoice>(std::move(choice));
}

AllowedNodes AllowedNodesCache::of(const Cluster& cluster, const JobRecord& record) {
    constexpr std::size_t most_kept = 256;
    const auto key = options_on_nodes(record);
    if (key.empty()) return nullptr;
    if (const auto found = by_options_.find(key); found != by_options_.end()) return found->second;
    if (by_options_.size() >= most_kept) by_options_.clear();
    std::string ignored;
    return by_options_[key] =
               std::make_shared<const NodeChoice>(match_nodes(cluster, record, ignored));
}

Restriction restriction_of(const Terms& terms, const JobSpec& job, Membership pool, Claim claim,
                           AllowedNodes allowed) {
    const auto& cluster = terms.cluster();
    const auto side = terms.side(job, pool, claim);
    const auto& gpu_cores = cluster.facts.gpu_cores;
    const bool may_use_gpu_cores = gpu_cores.empty() || side.all_cores || asks_for_gpus(job);
    auto gpus = depends_on_gpus(cluster.policy.pools, side) ? gpu_demand_of(job) : GpuDemand{};
    gpus.needs_cpus_for_all_shown = side.all_cores && !gpus.is_fixed();
    return {.pools = cluster.policy.pools,
            .plan = &cluster.plan(),
            .side = side,
            .own_core_spec = job.specialises_cores,
            .allowed = std::move(allowed),
            .gpu_cores = may_use_gpu_cores ? nullptr : &gpu_cores,
            .gpus = std::move(gpus)};
}

Restriction with_loans(Restriction restriction, const Terms& terms, const JobSpec& job) {
    restriction.side.lenders = terms.lenders(job, restriction.side);
    return restriction;
}

bool hides_anything(const Terms& terms, const Restriction& restriction) {
    return !terms.cluster().divisions_in(terms.partition()).empty() ||
           is_confined(restriction.pools, restriction.side) || restriction.allowed;
}

std::vector<NodeSpec> nodes_for(const Terms& terms, const JobSpec& job, std::size_t limit) {
    // Later releases take a --nodelist that is longer than -N as the nodes to choose among.
    const bool is_choice = job.max_nodes > 0 && job.required.size() > job.max_nodes;
    std::vector<NodeSpec> nodes;
    for (const auto id : terms.cluster().nodes_in(terms.partition())) {
        const bool listed = std::ranges::binary_search(job.required, id);
        if ((is_choice && !listed) || std::ranges::binary_search(job.excluded, id)) continue;
        auto node = terms.cluster().facts.node(id);
        if (!node) continue;
        node->required = listed && !is_choice;
        nodes.push_back(*node);
        if (nodes.size() == limit) break;
    }
    return nodes;
}

std::vector<NodeSpec> restricted(std::span<const NodeSpec> nodes, const Restriction& restriction) {
    std::map<const Division*, std::pair<Access, std::uint32_t>> sides;
    for (const auto* division : divisions_of(nodes, restriction)) {
        const auto access = widest_access(*division, restriction);
        sides[division] = {access, usable_cores(*division, access, restriction.own_core_spec)};
    }
    std::vector<NodeSpec> left;
    for (auto node : nodes) {
        if (!restriction.allows(node.id)) continue;
        if (const auto* division = restriction.plan->division_of(node.id)) {
            const auto& [access, side_cores] = sides.at(division);
            if (!access.allowed) continue;
            const auto for_gpus = gpu_cores_on(node.id, restriction);
            const auto cores = for_gpus.empty() ? side_cores
                                                : usable_cores(*division, access,
                                                               restriction.own_core_spec, for_gpus);
            node.cpus = std::min(node.cpus, cores * std::max(node.threads_per_core, 1U));
            node.cpus_are_exact = !restriction.own_core_spec;
            // A share has no memory where the cluster counts none, though a partition may.
            if (access.memory_mb > 0 || access.sees_rest)
                node.memory_mb = std::min(node.memory_mb, access.memory_mb);
        } else if (is_confined(restriction.pools, restriction.side)) {
            continue;
        }
        left.push_back(node);
    }
    return left;
}

std::optional<std::size_t> pool_beside(std::span<const NodeSpec> nodes,
                                       const Restriction& restriction) {
    std::optional<std::size_t> first;
    for (const auto* division : divisions_of(nodes, restriction)) {
        const auto access = widest_access(*division, restriction);
        if (!access.beside) continue;
        const auto pool = division->shares[*access.beside].pool;
        first = std::min(first.value_or(pool), pool);
    }
    return first;
}

std::string describe(const Restriction& restriction, std::span<const NodeSpec> nodes) {
    std::vector<std::string> parts;
    const auto& side = restriction.side;
    const bool confined = is_confined(restriction.pools, side);
    if (confined) parts.push_back("in pool " + restriction.pools[side.pool.value_or(0)].name);
    auto without_gpus = restriction;
    without_gpus.gpus = {};
    const auto beside = pool_beside(nodes, side.strict ? restriction : without_gpus);
    if (side.strict && (beside || confined)) {
        const auto pool = beside ? "pool " + restriction.pools[*beside].name : "a pool";
        parts.push_back(fmt::format("away from {} (--whole-nodes=strict)", pool));
    } else if (beside && side.gpu_pools[*beside]) {
        const auto& gpus = restriction.gpus;
        const auto count = gpus.is_fixed() ? gpus.most_on_a_node() : gpus.total;
        parts.push_back(fmt::format("with what {} in pool {}",
                                    count == 1  ? "1 GPU owns"
                                    : count > 1 ? fmt::format("{} GPUs own", count)
                                                : "its GPUs own",
                                    restriction.pools[*beside].name));
    } else if (beside) {
        parts.push_back("beside pool " + restriction.pools[*beside].name);
    }
    if (restriction.allowed) parts.push_back(restriction.allowed->words);
    if (parts.empty()) return "beside the core pools";
    return fmt::format("{}", fmt::join(parts, " and "));
}

bool would_leave_cores(const Terms& terms, Side side) {
    const auto& cluster = terms.cluster();
    side.all_cores = true;
    return std::ranges::any_of(
        cluster.divisions_in(terms.partition()), [&](const Division* division) {
            const auto access = access_to(*division, cluster.policy.pools, side, 0);
            return access.allowed && !access.barred_cores.empty();
        });
}

}  // namespace espalier
