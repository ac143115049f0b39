// SPDX-License-Identifier: GPL-2.0-or-later
#include "controller/fit.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/text.hpp"
#include "controller/job_shape.hpp"
#include "reserve/among.hpp"
#include "schedule/pool_refusal.hpp"
#include "schedule/refusal.hpp"
#include "schedule/terms.hpp"
#include "slurm/controller/cluster.h"

namespace espalier::controller {
namespace {

std::vector<std::string> gres_kinds_of(const esp_submitted_job& job) {
    return gres_kinds_in(fmt::format("{},{},{},{}", job.gres_per_job, job.gres_per_node,
                                     job.gres_per_socket, job.gres_per_task));
}

// Or for a share of one.
bool asks_for_gpus(const esp_submitted_job& job) {
    return std::ranges::any_of(gres_kinds_of(job), [](const std::string& kind) {
        return kind == "gpu" || kind == "mps" || kind == "shard";
    });
}

class FitCheck {
public:
    FitCheck(esp_submission* submission, const JobRecord& record, const SiteState& site)
        : submission_(submission), record_(record), site_(site) {}

    Result<Fit> in_any_partition() {
        if (!record_.among.empty()) {
            auto match = match_among(record_.among, site_.inventory);
            if (!match.problem.empty()) return failure("--among: " + match.problem);
            if (std::ranges::count(match.nodes, true) == 0) {
                return failure(fmt::format("--among: '{}' matches no node; sinfo lists the nodes",
                                           record_.among));
            }
            among_ = std::move(match.nodes);
        }
        const esp_partition* const* partitions = nullptr;
        const auto count = esp_submission_partitions(submission_, &partitions);
        std::optional<Error> first_refusal;
        bool fits = false;
        for (const auto* partition : std::span(partitions, count)) {
            const auto job = esp_submission_read(submission_, partition);
            for (const auto& pool : memberships(job, partition)) {
                const auto verdict =
                    pool ? in(partition, job, *pool) : failure("--core-pool: " + pool.error());
                fits |= verdict.has_value();
                if (!verdict && !first_refusal) first_refusal = verdict.error();
            }
        }
        if (!fits && first_refusal) return tl::unexpected(*first_refusal);
        return fit_;
    }

private:
    // One for each QOS that the job asks for.
    std::vector<tl::expected<Membership, std::string>> memberships(
        const esp_submitted_job& job, const esp_partition* partition) const {
        if (site_.policy.pools.empty() && record_.core_pool.empty()) return {Membership{}};
        const auto accounting = esp_submission_accounting(submission_, partition);
        std::vector<tl::expected<Membership, std::string>> found;
        for (const auto qos : split(accounting.qos, ',')) {
            auto pool = find_membership(site_.policy.pools, site_.plan,
                                        {esp_partition_name(partition), qos, accounting.account,
                                         job.user, gres_kinds_of(job), record_.core_pool});
            const bool is_new = pool ? std::ranges::count(found, pool) == 0 : found.empty();
            if (is_new) found.push_back(std::move(pool));
        }
        return found;
    }

    Result<void> in(const esp_partition* partition, esp_submitted_job job, Membership pool) {
        const std::string name = esp_partition_name(partition);

        // A rule for several nodes can only give a job more, so here it counts in the job's favour.
        const auto wholeness = wholeness_of(record_, site_.policy, name);
        const bool whole = wholeness != Wholeness::never;
        if (whole && job.memory_is_default) job.memory_mb = job.memory_mb_per_cpu = 0;
        const bool exclusive =
            job.exclusive || job.specialises_cores || esp_partition_is_exclusive(partition);
        const Restriction restriction{
            site_.policy.pools,
            &site_.plan,
            side_of(pool, record_, {exclusive, job.all_memory}, whole),
            job.specialises_cores,
            record_.among.empty() ? nullptr : &among_,
            asks_for_gpus(job) || exclusive || whole ? nullptr : &site_.particulars.gpu_cores};
        const auto divisions = site_.divisions_in(name);
        const bool leaves_cores =
            would_leave_cores(divisions, site_.policy.pools, restriction.side);

        const auto& rules = site_.policy.rules_for(name);
        const bool has_span = rules.span_for(record_.span).kind != Span::Kind::none;
        const auto confinement =
            confinement_of(record_.span, rules,
                           esp_submission_layout_is_dictated(submission_, partition, has_span));
        const bool confined = may_exclude(confinement, site_.fabric_in(partition));
        const bool tell_of_pool = leaves_cores && (job.exclusive || record_.whole_nodes);
        if (!confined && divisions.empty() && !pool && restriction.among == nullptr) return {};

        auto needs = needs_of(job);
        // Where it forces jobs to share, Slurm accepts an exclusive job whatever its memory.
        if ((exclusive && !esp_partition_forces_sharing(partition)) ||
            wholeness == Wholeness::always)
            needs.charged_threads = job.charged_threads;
        const auto request = request_of(job);
        const auto known = site_.inventory.partitions.find(name);
        // Most jobs fit the first few nodes, which saves reading thousands.
        if (!confined && job.required == nullptr && restriction.among == nullptr &&
            known != site_.inventory.partitions.end()) {
            const auto& all = known->second;
            for (std::size_t size = std::max(request.min_nodes, 1 + request.cpus / 32);
                 size < all.size(); size *= 3) {
                const auto few = nodes_for(job, all, size);
                if (!could_hold(restricted(few, restriction), needs, request)) continue;
                if (tell_of_pool) note_pool_beside(few, restriction);
                if (!tell_of_pool || fit_.may_share) return {};
                break;
            }
        }
        const auto ids = node_list(esp_partition_nodes(partition));
        const auto nodes = nodes_for(job, ids, ids.size());
        if (auto verdict = check_pool_fit(nodes, needs, request, restriction); !verdict)
            return verdict;
        if (tell_of_pool) note_pool_beside(nodes, restriction);
        if (!confined) return {};
        return check_confinement(confinement, site_.fabric_in(partition),
                                 idle_candidates(restricted(nodes, restriction), needs), request,
                                 site_.policy.levels);
    }

    void note_pool_beside(std::span<const NodeSpec> nodes, const Restriction& restriction) {
        if (fit_.may_share) return;
        const bool inside = is_confined(restriction.pools, restriction.side);
        fit_.may_share = inside ? restriction.side.pool : pool_beside(nodes, restriction);
        fit_.inside = inside;
    }

    esp_submission* submission_;
    const JobRecord& record_;
    const SiteState& site_;
    std::vector<bool> among_;
    Fit fit_;
};

}  // namespace

Result<Fit> check_fit(esp_submission* submission, const JobRecord& record, const SiteState& site) {
    return FitCheck(submission, record, site).in_any_partition();
}

}  // namespace espalier::controller
