// SPDX-License-Identifier: GPL-2.0-or-later
#include "programs/espalier/jobs/planning.hpp"

#include <fmt/core.h>
#include <algorithm>
#include <numeric>

#include "base/text.hpp"
#include "job/comment.hpp"
#include "programs/espalier/jobs/job.hpp"
#include "reserve/among.hpp"
#include "schedule/terms.hpp"
#include "slurm/client/api.h"
#include "topology/shortfall.hpp"
#include "topology/solver.hpp"

namespace espalier::cli {
namespace {

Result<Membership> membership_of(const Scene& scene, const JobShape& job,
                                 std::string_view partition) {
    const auto pool = lowercase(job.option("core-pool"));
    const auto gres =
        fmt::format("{},{},{}", job.gres_per_job, job.gres_per_node, job.gres_per_task);
    return find_membership(scene.policy.pools, scene.plan,
                           {partition, job.qos, job.account, job.user, gres_kinds_in(gres), pool})
        .map_error([](const std::string& cause) { return Error{"--core-pool: " + cause}; });
}

// One job in one partition.
class Attempt {
public:
    Attempt(const Scene& scene, const JobShape& job, std::string partition)
        : scene_(scene),
          job_(job),
          partition_(std::move(partition)),
          needs_(needs_of(job)),
          request_(request_of(job)) {
        const bool is_known = scene.inventory.partitions.contains(partition_);
        if (is_known ? scene.particulars.partitions_without_memory.contains(partition_)
                     : !scene.inventory.allocates_memory) {
            needs_.memory_mb = needs_.memory_mb_per_cpu = 0;
        }
    }

    Result<void> check_pools() {
        return prepare().and_then(
            [&] { return check_pool_fit(nodes_, needs_, request_, restriction_); });
    }

    Result<std::vector<NodeId>> plan(When when) {
        if (const auto fit = check_pools(); !fit) return tl::unexpected(fit.error());
        return span_limit().and_then([&](unsigned limit) { return solve(when, limit); });
    }

private:
    Result<void> prepare() {
        const auto pool = membership_of(scene_, job_, partition_);
        if (!pool) return tl::unexpected(pool.error());
        JobRecord record;
        if (job_.options.contains("whole-nodes")) {
            record.whole_nodes =
                parse_whole_nodes(job_.option("whole-nodes")).value_or(WholeNodes{});
        }
        const auto when = exclusive_when(scene_.policy.exclusive, partition_);
        const bool whole = record.whole_nodes || when == ExclusiveRule::When::always ||
                           (when && request_.min_nodes > 1);
        request_.exclusive |= whole;
        restriction_ = {scene_.policy.pools,
                        &scene_.plan,
                        {.pool = *pool,
                         .all_cores = whole || job_.exclusive,
                         .all_memory = whole || job_.memory_mb == 0,
                         .strict = record.whole_nodes && record.whole_nodes->strict}};
        if (job_.options.contains("among")) {
            auto match = match_among(job_.option("among"), scene_.inventory);
            if (!match.problem.empty()) return failure("--among: " + match.problem);
            restriction_.allowed = std::make_shared<NodeChoice>(
                NodeChoice{std::move(match.nodes), "on the nodes of --among"});
        }
        return list_nodes();
    }

    Result<void> list_nodes() {
        const auto& inventory = scene_.inventory;
        const auto members = inventory.partitions.find(partition_);
        if (members == inventory.partitions.end() && !partition_.empty() &&
            !inventory.partitions.empty()) {
            return failure(
                fmt::format("there is no partition '{}'; sinfo lists them", printable(partition_)));
        }
        const auto required = inventory.nodes_in(job_.required);
        const auto excluded = inventory.nodes_in(job_.excluded);
        if (!required || !excluded) return failure((required ? excluded : required).error());
        for (auto spec : scene_.specs) {
            const auto in = [&](const auto& nodes) {
                return std::ranges::binary_search(nodes, spec.id);
            };
            if (in(*excluded) || (members != inventory.partitions.end() && !in(members->second)))
                continue;
            spec.required = in(*required);
            nodes_.push_back(spec);
        }
        required_ = required->size();
        if (job_.max_nodes == 0 && job_.tasks == 0)
            request_.min_nodes = std::max<std::uint32_t>(1, required_);
        return {};
    }

    Result<unsigned> span_limit() {
        std::optional<Span> asked;
        if (job_.options.contains("span")) {
            const auto span = parse_span(job_.option("span"), scene_.policy.levels);
            if (!span) return failure("--span: " + span.error().message);
            asked = *span;
        }
        const auto span = scene_.policy.rules_for(partition_).span_for(asked);
        if (span.kind != Span::Kind::best)
            return span.kind == Span::Kind::level ? span.level : unlimited;
        return solve(When::if_idle, unlimited).map([&](const auto& nodes) {
            return scene_.fabric.footprint(nodes).value_or(Footprint{.level = unlimited}).level;
        });
    }

    // Of the CPUs that the job's side of the pools has on the node.
    std::uint32_t used_by_side(NodeId node) const {
        const auto& load = scene_.load[index_of(node)];
        const auto* division = scene_.plan.division_of(node);
        if (division == nullptr || load.member_cpus.empty()) {
            return is_confined(restriction_.pools, restriction_.side) ? 0 : load.used_cpus;
        }
        const auto access = access_to(*division, restriction_.pools, restriction_.side);
        auto rest = load.used_cpus;
        std::uint32_t seen = 0;
        for (std::size_t at = 0; at < load.member_cpus.size(); ++at) {
            rest -= std::min(rest, load.member_cpus[at]);
            if (access.sees_share[at]) seen += load.member_cpus[at];
        }
        return seen + (access.sees_rest ? rest : 0);
    }

    std::vector<Candidate> candidates(When when) const {
        std::vector<Candidate> found;
        for (auto spec : restricted(nodes_, restriction_)) {
            const auto& load = scene_.load[index_of(spec.id)];
            const auto used = when == When::now ? used_by_side(spec.id) : 0;
            if (!load.in_service ||
                (used > 0 && (request_.exclusive || restriction_.side.all_memory)))
                continue;
            if (when == When::now) {
                const auto whole_mb = scene_.specs[index_of(spec.id)].memory_mb;
                spec.cpus -= std::min(spec.cpus, used);
                spec.gpus -= std::min(spec.gpus, load.used_gpus);
                spec.memory_mb =
                    std::min(spec.memory_mb, whole_mb - std::min(whole_mb, load.used_memory_mb));
            }
            auto candidate = idle_candidate(spec, needs_);
            if (!candidate) continue;
            candidate->idle = used == 0;
            candidate->spare_gpus = spec.gpus - std::min(spec.gpus, gpus_in(job_.gres_per_node));
            found.push_back(*candidate);
        }
        return found;
    }

    Result<std::vector<NodeId>> solve(When when, unsigned limit) const {
        const auto nodes = candidates(when);
        if (std::ranges::count_if(nodes, &Candidate::required) <
            static_cast<std::ptrdiff_t>(required_)) {
            return failure("a node that the job names (--nodelist) cannot take it");
        }
        if (nodes.empty())
            return failure(
                "no node has the CPUs, memory, GPUs and features that the job needs of each");
        Fabric flat;
        if (scene_.fabric.empty()) {
            std::vector<SwitchSpec> one{{"the cluster", {}, {}}};
            for (const auto& node : nodes) one[0].nodes.push_back(node.node);
            flat = Fabric::build(one).value_or(Fabric{});
        }
        const auto& fabric = flat.empty() ? scene_.fabric : flat;
        const SolverOptions options{
            .weights_first = scene_.policy.rules_for(partition_).weights == Weights::first,
            .max_level = limit,
            .range_stays_light = ESP_RANGE_STAYS_LIGHT && flat.empty()};
        if (auto found = place(fabric, nodes, request_, options)) return std::move(found->nodes);
        const auto where =
            limit < fabric.depth()
                ? "under one switch of " + describe_level(limit, scene_.policy.levels)
                : std::string(fabric.has_root() ? "in the cluster" : "in one fabric");
        return failure(describe(
            find_shortfall(fabric, nodes, request_, limit).value_or(Shortfall{}), fabric, where));
    }

    const Scene& scene_;
    const JobShape& job_;
    std::string partition_;
    NodeNeeds needs_;
    Request request_;
    Restriction restriction_;
    std::vector<NodeSpec> nodes_;
    std::size_t required_ = 0;
};

// The first success, or else the first failure.
auto in_any_partition(const Scene& scene, const JobShape& job, auto attempt) {
    const auto names =
        split(job.partitions.empty() ? scene.default_partition : job.partitions, ',');
    auto first = attempt(Attempt(scene, job, std::string(names.front())));
    for (std::size_t at = 1; !first && at < names.size(); ++at) {
        if (auto next = attempt(Attempt(scene, job, std::string(names[at])))) return next;
    }
    return first;
}

void count_member(const Job& job, std::size_t pool, Scene& scene) {
    std::uint32_t position = 0;
    for (const auto node : nodes_from_indices(job.node_inx)) {
        const auto cpus = esp_cpus_on_nth_node(job.job_resrcs, position++);
        const auto* division = scene.plan.division_of(node);
        if (division == nullptr) continue;
        const auto share = std::ranges::find(division->shares, pool, &Share::pool);
        if (share == division->shares.end()) continue;
        auto& held = scene.load[index_of(node)].member_cpus;
        held.resize(division->shares.size());
        auto& own = held[share - division->shares.begin()];
        own = std::min<std::size_t>(
            own + cpus, share->cores.size() * scene.specs[index_of(node)].threads_per_core);
    }
}

}  // namespace

Result<void> count_members(Scene& scene) {
    if (scene.policy.pools.empty()) return {};
    return load_jobs().map([&](const auto& jobs) {
        for (const auto& job : std::span(jobs->job_array, jobs->record_count)) {
            if (!holds_nodes(job) || job.job_resrcs == nullptr) continue;
            const auto shape = shape_of(job);
            const auto pool = membership_of(scene, shape, shape.partitions).value_or(std::nullopt);
            if (pool) count_member(job, *pool, scene);
        }
    });
}

Result<void> check_pools(const Scene& scene, const JobShape& job) {
    return in_any_partition(scene, job, [](Attempt&& attempt) { return attempt.check_pools(); });
}

Result<std::vector<NodeId>> plan_job(const Scene& scene, const JobShape& job, When when) {
    return in_any_partition(scene, job, [&](Attempt&& attempt) { return attempt.plan(when); });
}

std::string describe_place(const Scene& scene, std::span<const NodeId> nodes) {
    return placed_state(scene.fabric.footprint(nodes), nodes.size(), "", scene.fabric,
                        scene.policy.levels);
}

Record place_as_record(const Scene& scene, std::span<const NodeId> nodes) {
    const auto footprint = scene.fabric.footprint(nodes);
    return {{"nodes", scene.hostlist_of(nodes)},
            {"node_count", nodes.size()},
            {"level", footprint ? Value(footprint->level) : Value()},
            {"switch", footprint ? Value(scene.fabric[footprint->top].name) : Value()},
            {"leaves", footprint ? Value(footprint->leaves) : Value()}};
}

}  // namespace espalier::cli
