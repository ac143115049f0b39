// SPDX-License-Identifier: GPL-2.0-or-later
#include "schedule/terms.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "job/options.hpp"

namespace espalier {

Terms::Terms(const Cluster& cluster, const JobRecord& record, std::string_view partition)
    : cluster_(&cluster),
      record_(&record),
      partition_(partition),
      rules_(&cluster.policy.rules_for(partition)),
      fabric_(&cluster.fabric_in(partition)) {}

Span Terms::span() const {
    return fabric().empty() ? Span{} : rules().span_for(record().span);
}

const Slices& Terms::slices() const {
    static const Slices none;
    const auto& own = record().slices;
    // Slices of one node rule nothing out.
    return fabric().empty() || own.empty() || own.front().nodes == 1 ? none : own;
}

RankOrder Terms::rank_order() const {
    // Even where there is no tree, so that a script can count on the variables that come with it.
    return record().rank_order.value_or(record().slices.empty() ? rules().rank_order
                                                                : RankOrder::tree);
}

JobRecord Terms::options_in_force() const {
    auto in_force = record();
    in_force.span = has_span() ? std::optional(span()) : std::nullopt;
    return in_force;
}

bool Terms::has_promise() const {
    if (!cluster().is_active()) return false;
    if (!cluster().policy.pools.empty() || wholeness() != Wholeness::never) return true;
    const auto in_force = options_in_force();
    return std::ranges::any_of(job_options(), [&](const JobOption& option) {
        return option.concern == JobOption::Concern::placement && option.is_set(in_force);
    });
}

Wholeness Terms::wholeness() const {
    const auto when = exclusive_when(cluster().policy.exclusive, partition_);
    if (record().whole_nodes || when == ExclusiveRule::When::always) return Wholeness::always;
    return when ? Wholeness::on_several_nodes : Wholeness::never;
}

bool Terms::gets_whole_nodes(std::size_t node_count) const {
    const auto when = wholeness();
    return when == Wholeness::always || (when == Wholeness::on_several_nodes && node_count > 1);
}

bool Terms::may_be_member() const {
    return !cluster().policy.pools.empty() || !record().core_pool.empty();
}

tl::expected<Membership, std::string> Terms::membership(const JobSpec& job,
                                                        std::string_view qos) const {
    if (!may_be_member()) return Membership{};
    return find_membership(cluster().policy.pools, cluster().plan(), traits_of(job, qos));
}

JobTraits Terms::traits_of(const JobSpec& job, std::string_view qos) const {
    return {.partition = partition_,
            .qos = qos,
            .account = job.account,
            .user = job.user,
            .gres = gres_names_in(job.gres),
            .named_pool = record().core_pool};
}

PoolSet Terms::gpu_pools(const JobSpec& job, Membership pool) const {
    const auto& pools = cluster().policy.pools;
    PoolSet found;
    if (!pool || pools[*pool].confine || !cluster().has_gpu_shares()) return found;
    for (const auto qos : split(job.qos, ','))
        found |= gpu_pools_of(pools, cluster().plan(), traits_of(job, qos));
    return found;
}

// A job that takes all that it sees would take the whole pool, however little it needs.
PoolSet Terms::lenders(const JobSpec& job, const Side& side) const {
    const auto& pools = cluster().policy.pools;
    PoolSet found;
    if (!cluster().has_loans() || side.all_cores || is_confined(pools, side) ||
        (side.all_memory && cluster().partition(partition_).counts_memory)) {
        return found;
    }
    Borrower borrower{.partition = partition_, .qos = "", .time_limit = {}};
    if (job.minutes != unlimited) borrower.time_limit = std::chrono::minutes(job.minutes);
    for (std::size_t at = 0; at < pools.size(); ++at) {
        if (side.pool == at || side.gpu_pools[at]) continue;
        found[at] = std::ranges::any_of(split(job.qos, ','), [&](std::string_view qos) {
            borrower.qos = qos;
            return may_borrow(pools[at], borrower, cluster().preemption());
        });
    }
    return found;
}

bool Terms::must_yield() const {
    return cluster().is_active() && cluster().queueing().separate_partitions.contains(partition_);
}

bool Terms::is_exclusive(const JobSpec& job) const {
    return job.exclusive || job.specialises_cores || cluster().partition(partition_).is_exclusive;
}

bool Terms::takes_all_cores(const JobSpec& job, Claim claim) const {
    return claim == Claim::whole_nodes || is_exclusive(job) || record().exclusive;
}

Side Terms::side(const JobSpec& job, Membership pool, Claim claim) const {
    return {.pool = pool,
            .all_cores = takes_all_cores(job, claim),
            .all_memory = claim == Claim::whole_nodes || job.all_memory,
            .strict = record().whole_nodes.value_or(WholeNodes{}).strict,
            .keeps_to_pool = claim == Claim::inside_pool,
            .gpu_pools = gpu_pools(job, pool)};
}

Side Terms::side_while_running(const JobSpec& job) const {
    const auto& pools = cluster().policy.pools;
    const auto pool = membership(job, job.qos).value_or(std::nullopt);
    Side side{.pool = pool, .gpu_pools = gpu_pools(job, pool)};
    for (std::size_t at = 0; at < pools.size(); ++at) {
        const auto& lend = pools[at].lend;
        side.lenders[at] =
            lend && pool != at && !side.gpu_pools[at] && is_named_by(*lend, partition_, job.qos);
    }
    return side;
}

Placer Terms::placer(const JobSpec& job, Claim claim) const {
    const bool whole = claim == Claim::whole_nodes;
    // Without a tree, all that there is to gain is less waste for a job that takes all cores.
    const bool saves_waste =
        fabric().empty() && takes_all_cores(job, claim) && (whole || cluster().has_mixed_nodes());
    const auto& used = saves_waste ? cluster().flat_fabric_in(partition_) : fabric();
    const bool is_wanted = rules().enabled || has_span() || whole || record().balance;
    // Slurm cannot choose slices, so they come before a layout that job or site dictates.
    return {.fabric = &used,
            .is_espalier =
                !slices().empty() || (!used.empty() && is_wanted && !job.layout_is_dictated)};
}

SolverOptions Terms::solver_options(unsigned max_level, bool without_slices) const {
    return {.weights_first = rules().weights == Weights::first,
            .max_level = max_level,
            .range_stays_light = !fabric().empty() && cluster().facts.range_stays_light,
            .slices = without_slices ? Slices{} : slices(),
            .balance = record().balance};
}

}  // namespace espalier
