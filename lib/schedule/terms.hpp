// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include "job/record.hpp"
#include "reserve/side.hpp"
#include "schedule/cluster.hpp"
#include "schedule/job_spec.hpp"
#include "schedule/trials.hpp"
#include "topology/solver.hpp"

namespace espalier {

// When a job gets whole nodes, by --whole-nodes or a rule.
enum class Wholeness { never, on_several_nodes, always };

// Who chooses a job's nodes, and in which fabric.
struct Placer {
    const Fabric* fabric;
    bool is_espalier;  // else Slurm chooses, within any span
};

// What the policy and a job's own options give it in one partition. It points into the cluster,
// the record and the name.
class Terms {
public:
    Terms(const Cluster& cluster, const JobRecord& record, std::string_view partition);

    const Cluster& cluster() const { return *cluster_; }
    const JobRecord& record() const { return *record_; }
    std::string_view partition() const { return partition_; }
    const PlacementRules& rules() const { return *rules_; }
    const Fabric& fabric() const { return *fabric_; }

    // The job's own or the default, with its wait capped; none where there is no tree.
    Span span() const;
    bool has_span() const { return span().kind != Span::Kind::none; }

    // The job's own; none where there is no tree.
    const Slices& slices() const;
    // The job's own, else the tree's if it has slices, else the partition's.
    RankOrder rank_order() const;

    // The record with that span in place of the job's own.
    JobRecord options_in_force() const;

    // If Espalier's own step fails, such a job has to wait rather than be left to Slurm.
    bool has_promise() const;

    Wholeness wholeness() const;
    bool gets_whole_nodes(std::size_t node_count) const;

    // Under one of the job's QOS. Fails with the cause if it names a pool that it cannot have.
    tl::expected<Membership, std::string> membership(const JobSpec& job,
                                                     std::string_view qos) const;
    // Else the job's user, QOS, account and GRES need not be looked up for that.
    bool may_be_member() const;

    // In a pool's own partition, a job that cannot start must hold no nodes back from others.
    bool must_yield() const;

    // By its own wish or the partition's.
    bool is_exclusive(const JobSpec& job) const;
    Side side(const JobSpec& job, Membership pool, Claim claim) const;  // with no lenders
    // Its time limit may have changed since it started, so all pools that name it count as lenders.
    Side side_while_running(const JobSpec& job) const;

    // The pools that may lend to a job on this side. One that gives no time limit counts as short.
    PoolSet lenders(const JobSpec& job, const Side& side) const;

    Placer placer(const JobSpec& job, Claim claim) const;
    SolverOptions solver_options(unsigned max_level, bool without_slices = false) const;

private:
    bool takes_all_cores(const JobSpec& job, Claim claim) const;
    JobTraits traits_of(const JobSpec& job, std::string_view qos) const;
    PoolSet gpu_pools(const JobSpec& job, Membership pool) const;

    const Cluster* cluster_;
    const JobRecord* record_;
    std::string_view partition_;
    const PlacementRules* rules_;
    const Fabric* fabric_;
};

}  // namespace espalier
