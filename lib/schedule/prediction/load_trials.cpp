// SPDX-License-Identifier: GPL-2.0-or-later
#include "schedule/prediction/load_trials.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "base/text.hpp"
#include "job/comment.hpp"
#include "schedule/prediction/features.hpp"
#include "schedule/prediction/gpu_room.hpp"
#include "schedule/prediction/job_usage.hpp"
#include "schedule/prediction/slurm_defaults.hpp"
#include "schedule/slice_fit.hpp"
#include "topology/shortfall.hpp"

namespace espalier {
namespace {

// "4 CPUs, 2000 MB and gpu:a100:2"
std::string describe_needs(const JobSpec& job, const Side& side) {
    const auto needs = node_needs(job);
    const auto cpus = std::max({needs.cpus, needs.cpus_per_gpu * needs.gpus, 1U});
    const auto memory = std::max(
        {needs.memory_mb, needs.memory_mb_per_gpu * needs.gpus, needs.memory_mb_per_cpu * cpus});
    std::vector parts{fmt::format("{} CPU{}", cpus, cpus == 1 ? "" : "s")};
    if (side.all_cores) parts.emplace_back("no other job");
    if (memory > 0) parts.push_back(fmt::format("{} MB", memory));
    if (memory == 0 && job.all_memory && !side.all_cores) parts.emplace_back("all its memory");
    const auto& lists = job.gres;
    for (const auto& gres :
         read_gres(lists.per_node + "," + lists.per_socket + "," + lists.per_task))
        parts.push_back(describe(gres));
    for (auto gres : read_gres(lists.per_job)) {
        gres.count = 1;
        parts.push_back(describe(gres));
    }
    if (job.threads_per_core > 1)
        parts.push_back(fmt::format("{} threads on each core", job.threads_per_core));
    if (!job.constraint.empty()) parts.push_back("features " + printable(job.constraint));
    return fmt::format("{}", fmt::join(parts, ", "));
}

// What free_room() leaves out.
std::string unjudged_demand(const JobSpec& job) {
    const auto kinds = gres_kinds_in(job.gres);
    const auto asks_for = [&](const char* kind) { return std::ranges::count(kinds, kind) > 0; };
    if (!job.other_demand.empty()) return job.other_demand;
    if (counts_features(job.constraint)) return "the counts in --constraint";
    if (job.tasks_per_socket > 0 || job.sockets_per_node > 1 || job.cores_per_socket > 1 ||
        !job.gres.per_socket.empty()) {
        return "what the job asks of each socket";
    }
    if (job.specialises_cores) return "--core-spec";
    if (job.tasks_per_gpu > 0) return "--ntasks-per-gpu";
    if (asks_for("mps") || asks_for("shard")) return "shares of a GPU";
    const auto totals = read_gres(job.gres.per_job + "," + job.gres.per_task);
    if (totals.size() > 1 || (!totals.empty() && totals[0].kind != "gpu"))
        return "totals of generic resources";
    return "";
}

JobSpec without_gpu_total(JobSpec job) {
    job.gres.per_job.clear();
    return job;
}

Fabric one_leaf_of(std::span<const Candidate> nodes) {
    std::vector<SwitchSpec> one{{.name = "the cluster", .nodes = {}, .children = {}}};
    for (const auto& node : nodes) one[0].nodes.push_back(node.node);
    return Fabric::build(one).value_or(Fabric{});
}

}  // namespace

LoadTrials::LoadTrials(const Terms& terms, const Load& load, JobSpec job, Membership pool,
                       AllowedNodes allowed, Outlook outlook)
    : terms_(terms),
      cluster_(terms.cluster()),
      load_(load),
      job_(std::move(job)),
      alternatives_(alternatives_in(job_.constraint)),
      pool_(pool),
      allowed_(std::move(allowed)),
      outlook_(outlook) {}

Ways LoadTrials::ways() const {
    if (!cluster_.is_active()) return {};
    const auto request = request_for(job_, cluster_.partition(terms_.partition()), false);
    const bool is_range = job_.max_nodes > request.min_nodes && !job_.use_min_nodes;
    auto ways = ways_for(terms_, {.min = request.min_nodes,
                                  .wanted = is_range ? job_.max_nodes : request.min_nodes,
                                  .max = job_.max_nodes > 0 ? job_.max_nodes : unlimited});
    ways.espalier_places = terms_.placer(job_, ways.claim).is_espalier;
    ways.may_keep_to_pool =
        pool_ && !cluster_.policy.pools[*pool_].confine && !side_for(ways.claim).all_cores;
    ways.may_borrow =
        restriction_for(ways.may_share_one_node ? Claim::one_shared_node : ways.claim, true)
            .side.lenders.any();
    return ways;
}

Outcome LoadTrials::run(const Trial& trial) {
    // As in Slurm, the first alternative that fits, unless the trial names one.
    const std::size_t last = trial.alternative > 0 ? trial.alternative : alternatives_.size();
    for (auto at = std::max(trial.alternative, 1U); at <= last; ++at) {
        result_ = attempt(trial, alternatives_[at - 1]);
        if (result_) break;
    }
    Outcome outcome{.fits = result_.has_value(),
                    .alternatives = static_cast<unsigned>(alternatives_.size())};
    if (!result_) return outcome;
    outcome.nodes = result_->nodes.size();
    if (const auto footprint = terms_.fabric().footprint(result_->nodes))
        outcome.level = footprint->level;
    return outcome;
}

std::vector<Candidate> LoadTrials::candidates() const {
    const auto claim = ways().claim;
    return room_for(job_for(claim), restriction_for(claim, true), outlook_);
}

JobSpec LoadTrials::job_for(Claim claim) const {
    if (claim != Claim::whole_nodes || !job_.memory_is_default) return job_;
    auto job = without_default_memory(job_);
    job.all_memory = true;
    return job;
}

Restriction LoadTrials::restriction_for(Claim claim, bool borrows) const {
    if (!cluster_.is_active()) return {.pools = {}, .side = side_for(claim)};
    auto job = job_;
    if (job.minutes == 0) job.minutes = cluster_.partition(terms_.partition()).limits.max_minutes;
    if (claim == Claim::one_shared_node) job.max_nodes = 1;
    const auto restriction = restriction_of(terms_, job, pool_, claim, allowed_);
    return borrows ? with_loans(restriction, terms_, job) : restriction;
}

std::vector<Candidate> LoadTrials::room_for(const JobSpec& job, const Restriction& restriction,
                                            Outlook outlook) const {
    return free_room(cluster_, load_,
                     {.job = job, .partition = terms_.partition(), .restriction = restriction},
                     outlook);
}

Result<Prediction> LoadTrials::attempt(const Trial& trial, const std::string& constraint) const {
    auto job = job_for(trial.claim);
    job.constraint = constraint;
    const auto side = side_for(trial.claim);
    auto outlook = outlook_;
    if (trial.question == Question::start_ever) outlook.heeds_jobs = false;
    const auto restriction = restriction_for(trial.claim, trial.borrows);
    const auto offered = room_for(job, restriction, outlook);
    const auto lacks = [&](const std::string& cause) {
        const auto kept =
            cluster_.is_active()
                ? describe_gpu_shares(cluster_.divisions_in(terms_.partition()), restriction)
                : "";
        return failure(kept.empty() ? cause : fmt::format("{} ({})", cause, kept));
    };
    const auto& partition = cluster_.partition(terms_.partition());
    auto request = request_for(job, partition, side.all_cores);
    if (trial.claim == Claim::one_shared_node) request.max_nodes = 1;
    if (const auto usable = check_nodes(job, side, offered); !usable)
        return lacks(usable.error().message);

    const auto placer = terms_.placer(job, trial.claim);
    const bool needs_no_switch =
        placer.fabric->empty() ||
        (job.layout_is_dictated && !terms_.has_span() && terms_.slices().empty());
    const auto one_leaf = needs_no_switch ? one_leaf_of(offered) : Fabric{};
    const auto& fabric = one_leaf.empty() ? *placer.fabric : one_leaf;
    const auto options = terms_.solver_options(trial.max_level, trial.without_slices);
    auto placement = place(fabric, offered, request, options);
    // Given no --nodes, Slurm may spread a job over more nodes than it has GPUs.
    if (!placement && options.slices.empty() && job.max_nodes == 0 &&
        trial.claim != Claim::one_shared_node && request.gpus > 0 &&
        request.gpus == request.max_nodes) {
        auto wider = request;
        wider.max_nodes = request_for(without_gpu_total(job), partition, side.all_cores).max_nodes;
        placement = place(fabric, offered, wider, options);
    }
    if (!placement) return lacks(why_no_room(fabric, offered, request, trial.max_level));
    std::vector<Candidate> chosen;
    std::ranges::copy_if(offered, std::back_inserter(chosen), [&](const Candidate& node) {
        return std::ranges::binary_search(placement->nodes, node.node);
    });
    return Prediction{.partition = std::string(terms_.partition()),
                      .nodes = placement->nodes,
                      .usage = usage_on(chosen, cluster_, terms_.partition(), job, side.all_cores),
                      .is_slurms_choice = !placer.is_espalier || !cluster_.is_active(),
                      .doubt = doubt_about(job, placement->nodes, restriction)};
}

Result<void> LoadTrials::check_nodes(const JobSpec& job, const Side& side,
                                     std::span<const Candidate> offered) const {
    const auto* have = outlook_.heeds_jobs ? "has free" : "has";
    const bool must_have_all = job.max_nodes == 0 || job.required.size() <= job.max_nodes;
    for (const auto node : must_have_all ? job.required : std::vector<NodeId>{}) {
        if (std::ranges::count(offered, node, &Candidate::node) > 0) continue;
        return failure(fmt::format("{}, which the job names, cannot give it what it needs{} ({})",
                                   printable(cluster_.inventory().nodes[index_of(node)].name),
                                   outlook_.heeds_jobs ? " now" : "", describe_needs(job, side)));
    }
    if (!offered.empty()) return {};
    return failure(fmt::format("no node that the job may use {} what it needs of each ({})", have,
                               describe_needs(job, side)));
}

std::string LoadTrials::why_no_room(const Fabric& fabric, std::span<const Candidate> offered,
                                    const Request& request, unsigned max_level) const {
    const auto& levels = cluster_.policy.levels;
    if (const auto lack = lack_of_slices({.fabric = fabric,
                                          .nodes = offered,
                                          .request = request,
                                          .slices = terms_.slices(),
                                          .max_level = max_level},
                                         levels)) {
        return (outlook_.heeds_jobs ? "on what is free now, " : "") + *lack;
    }
    std::string where = outlook_.heeds_jobs ? "on what is free now" : "";
    const auto add = [&](const std::string& words) { where += (where.empty() ? "" : " ") + words; };
    if (max_level < fabric.depth()) {
        add("under one switch of " + describe_level(max_level, levels));
    } else if (!fabric.has_root()) {
        add("in one fabric");
    } else if (where.empty()) {
        add(terms_.partition().empty() ? "in the cluster"
                                       : "in partition " + printable(terms_.partition()));
    }
    return describe(find_shortfall(fabric, offered, request, max_level).value_or(Shortfall{}),
                    fabric, where);
}

std::string LoadTrials::doubt_about(const JobSpec& job, std::span<const NodeId> nodes,
                                    const Restriction& restriction) const {
    const auto footprint = terms_.fabric().footprint(nodes);
    auto demand = unjudged_demand(job);
    if (job.max_leaves > 0 && footprint && footprint->leaves > job.max_leaves)
        demand = "--switches";
    if (const auto gpus = gpus_in(job.gres.per_job); gpus > 0 && nodes.size() > gpus)
        demand = "a job with fewer GPUs than the nodes that it needs";
    const auto all_gpus = gpus_in(job.gres.per_job) + gpus_in(job.gres.per_node) * nodes.size();
    if (job.cpus_per_gpu > 0 && all_gpus > 0 && job.tasks > job.cpus_per_gpu * all_gpus)
        demand = "a job with more tasks than the CPUs for its GPUs";
    if (job.tasks > 0 && nodes.size() > job.tasks)
        demand = "a job with fewer tasks than its partition's MinNodes";
    if (hands_out_partial_sockets(cluster_, terms_.partition()))
        demand = "sockets of which only a part may be had";
    if (!restriction.gpus.is_fixed() && nodes.size() > 1)
        demand = "how the job's GPUs and their shares fall on its nodes";
    if (!restriction.gpus.wishes.empty() && job.cpus_per_gpu > 0 && job.threads_per_core > 0)
        demand = "--cpus-per-gpu with --threads-per-core";
    if (restriction.side.lenders.any()) demand = "a loan, which a waiting member would rule out";
    return demand.empty() ? "" : "only Slurm can judge " + demand;
}

}  // namespace espalier
