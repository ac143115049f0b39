// SPDX-License-Identifier: GPL-2.0-or-later
#include "schedule/fit.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/text.hpp"
#include "job/wait.hpp"
#include "schedule/confinement.hpp"
#include "schedule/room.hpp"
#include "schedule/slice_fit.hpp"
#include "schedule/span_wait.hpp"

namespace espalier {
namespace {

// One for each QOS that the job asks for, without repeats.
std::vector<tl::expected<Membership, std::string>> memberships(const Terms& terms,
                                                               const JobSpec& job) {
    std::vector<tl::expected<Membership, std::string>> found;
    for (const auto qos : split(job.qos, ',')) {
        auto pool = terms.membership(job, qos);
        const bool is_new = pool ? std::ranges::count(found, pool) == 0 : found.empty();
        if (is_new) found.push_back(std::move(pool));
    }
    return found;
}

// A rule for several nodes can only give a job more, so here it counts in the job's favour.
Claim most_generous_claim(const Terms& terms) {
    return terms.wholeness() == Wholeness::never ? Claim::as_asked : Claim::whole_nodes;
}

// One job in one partition, on one side of the pools.
class FitCheck {
public:
    FitCheck(const Terms& terms, const JobSpec& job, Membership pool, const AllowedNodes& allowed)
        : terms_(terms),
          claim_(most_generous_claim(terms)),
          job_(claim_ == Claim::whole_nodes ? without_default_memory(job) : job),
          restriction_(with_loans(restriction_of(terms, job_, pool, claim_, allowed), terms, job_)),
          confinement_(confinement_of(terms.record().span, terms.rules(), job.layout_is_dictated)),
          is_confined_(may_exclude(confinement_, terms.fabric()) || !terms.slices().empty()),
          may_be_surprised_((job.exclusive || terms.record().whole_nodes) &&
                            would_leave_cores(terms, restriction_.side)) {}

    Result<Fit> run() const {
        const auto& cluster = terms_.cluster();
        if (!is_confined_ && cluster.divisions_in(terms_.partition()).empty() &&
            !restriction_.side.pool && !restriction_.allowed) {
            return Fit{};
        }
        const auto needs = needs_of_each_node();
        const auto request = least_request(job_);
        if (const auto fit = on_first_nodes(needs, request)) return *fit;
        const auto nodes = nodes_for(terms_, job_);
        auto verdict = check_pool_fit(nodes, needs, request, restriction_);
        if (verdict && is_confined_) verdict = check_tree(if_idle(nodes, needs), request);
        return verdict.map([&] { return fit_on(nodes); });
    }

private:
    Result<void> check_tree(std::span<const Candidate> idle_nodes, const Request& request) const {
        const auto& fabric = terms_.fabric();
        const auto& levels = terms_.cluster().policy.levels;
        auto verdict = may_exclude(confinement_, fabric)
                           ? check_confinement(confinement_, fabric, idle_nodes, request, levels)
                           : Result<void>{};
        if (!verdict) return verdict;
        return check_room_for_slices(sliced_on(idle_nodes, request), job_, levels);
    }

    SlicedJob sliced_on(std::span<const Candidate> idle_nodes, const Request& request) const {
        const bool has_level = confinement_.span.kind == Span::Kind::level;
        return {.fabric = terms_.fabric(),
                .nodes = idle_nodes,
                .request = terms_.slices().empty() ? request : request_in_slices(job_),
                .slices = terms_.slices(),
                .max_level = has_level ? confinement_.span.level : unlimited};
    }

    std::vector<Candidate> if_idle(std::span<const NodeSpec> nodes, const NodeNeeds& needs) const {
        return idle_candidates(restricted(nodes, restriction_), needs);
    }

    NodeNeeds needs_of_each_node() const {
        auto needs = node_needs(job_);
        // Where it forces jobs to share, Slurm accepts an exclusive job whatever its memory.
        const bool must_share = terms_.cluster().partition(terms_.partition()).forces_sharing;
        if ((terms_.is_exclusive(job_) && !must_share) || terms_.wholeness() == Wholeness::always)
            needs.charged_threads = job_.charged_threads;
        return needs;
    }

    // Most jobs fit the first few nodes, which saves reading thousands. Unset: read them all.
    std::optional<Fit> on_first_nodes(const NodeNeeds& needs, const Request& request) const {
        if (!job_.required.empty() || restriction_.allowed) return std::nullopt;
        const auto all = terms_.cluster().nodes_in(terms_.partition()).size();
        for (std::size_t count = std::max(request.min_nodes, 1 + request.cpus / 32); count < all;
             count *= 3) {
            const auto few = nodes_for(terms_, job_, count);
            if (!could_hold(few, needs, request, restriction_)) continue;
            if (is_confined_ && !fits_in_slices(sliced_on(if_idle(few, needs), request))) continue;
            const auto fit = fit_on(few);
            return may_be_surprised_ && !fit.may_share ? std::nullopt : std::optional(fit);
        }
        return std::nullopt;
    }

    Fit fit_on(std::span<const NodeSpec> nodes) const {
        if (!may_be_surprised_) return {};
        const bool inside = is_confined(restriction_.pools, restriction_.side);
        return {.may_share = inside ? restriction_.side.pool : pool_beside(nodes, restriction_),
                .inside = inside};
    }

    const Terms& terms_;
    Claim claim_;
    JobSpec job_;
    Restriction restriction_;
    Confinement confinement_;
    bool is_confined_;
    bool may_be_surprised_;  // its user asked for nodes of its own, and a pool may share them
};

// If the job is too large only because it is too long for a loan, the message says so.
Result<Fit> check_side(const Terms& terms, JobSpec job, Membership pool,
                       const AllowedNodes& allowed) {
    auto fit = FitCheck(terms, job, pool, allowed).run();
    if (fit || !terms.cluster().has_loans() || job.minutes == 0) return fit;
    job.minutes = 0;
    if (!FitCheck(terms, job, pool, allowed).run()) return fit;
    const auto lenders = terms.lenders(job, terms.side(job, pool, Claim::as_asked));
    auto shortest = longest_wait;
    for (std::size_t at = 0; at < terms.cluster().policy.pools.size(); ++at) {
        const auto& lend = terms.cluster().policy.pools[at].lend;
        if (lenders[at] && lend) shortest = std::min(shortest, lend->max_time.value_or(shortest));
    }
    return failure(fmt::format("{}, or borrow with --time={} at most", fit.error().message,
                               shortest / std::chrono::minutes(1)));
}

// Most pools lie on every node. This tells so without reading each node's resources.
bool has_node_without(const Cluster& cluster, const Applicant& job, std::size_t pool) {
    return std::ranges::any_of(job.partitions, [&](const std::string& partition) {
        return std::ranges::any_of(cluster.nodes_in(partition), [&](NodeId node) {
            const auto* division = cluster.plan().division_of(node);
            return division == nullptr ||
                   std::ranges::count(division->shares, pool, &Share::pool) == 0;
        });
    });
}

bool would_fit_strictly(const Cluster& cluster, JobRecord record, const Applicant& job) {
    record.whole_nodes = WholeNodes{.strict = true};
    return check_fit(cluster, record, job).has_value();
}

}  // namespace

Result<Fit> check_fit(const Cluster& cluster, const JobRecord& record, const Applicant& job) {
    const auto allowed = check_allowed_nodes(cluster, record);
    if (!allowed) return tl::unexpected(allowed.error());
    std::optional<Fit> fit;
    std::optional<Error> first_refusal;
    for (const auto& partition : job.partitions) {
        const Terms terms(cluster, record, partition);
        // Once the job fits, all that is left to find is a pool to tell its user of.
        if (fit && (fit->may_share || cluster.divisions_in(partition).empty())) continue;
        const auto spec = job.spec(terms);
        if (fit && !spec.exclusive && !record.whole_nodes) continue;
        for (const auto& pool : memberships(terms, spec)) {
            const auto verdict = pool ? check_side(terms, spec, *pool, *allowed)
                                      : failure("--core-pool: " + pool.error());
            if (verdict && !(fit && fit->may_share)) fit = *verdict;
            if (!verdict && !first_refusal) first_refusal = verdict.error();
        }
    }
    if (!fit && first_refusal) return tl::unexpected(*first_refusal);
    return fit.value_or(Fit{});
}

std::string sharing_notice(const Cluster& cluster, const JobRecord& record, const Applicant& job,
                           const Fit& fit) {
    if (!fit.may_share) return "";
    const auto& pool = cluster.policy.pools[*fit.may_share];
    const auto count = pool.is_per_gpu() ? pool.cores_per_gpu : pool.cores;
    const auto cores = fmt::format("{} core{}{}", count, count == 1 ? "" : "s",
                                   pool.is_per_gpu() ? " for each GPU" : "");
    if (fit.inside) {
        return fmt::format(
            "the job gets only the {} of pool {} on each node, and other jobs may share the nodes",
            cores, pool.name);
    }
    const bool can_avoid =
        has_node_without(cluster, job, *fit.may_share) && would_fit_strictly(cluster, record, job);
    return fmt::format(
        "pool {} keeps {} on each of its nodes, so its jobs may share them with this one{}",
        pool.name, cores, can_avoid ? "; --whole-nodes=strict avoids such nodes" : "");
}

std::string why_unfit(const Terms& terms, const JobSpec& job, const Restriction& restriction,
                      Claim claim) {
    std::string within = terms.slices().empty() ? "" : " in its slices";
    if (lasting_limit(terms.span()) != unlimited) within += " within its span";
    if (!hides_anything(terms, restriction)) return "the job does not fit" + within;
    const auto least = claim == Claim::whole_nodes ? without_default_memory(job) : job;
    const auto nodes = nodes_for(terms, least);
    // A comment has room for the cause, but not for the remedy.
    if (const auto fit =
            check_pool_fit(nodes, node_needs(least), least_request(least), restriction);
        !fit)
        return std::string(split(fit.error().message, ';').front());
    return "the job does not fit " + describe(restriction, nodes) + within;
}

}  // namespace espalier
