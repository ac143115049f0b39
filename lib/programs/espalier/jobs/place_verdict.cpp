// SPDX-License-Identifier: GPL-2.0-or-later
#include "programs/espalier/jobs/place_verdict.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "programs/espalier/jobs/live_load.hpp"
#include "programs/espalier/jobs/requests.hpp"
#include "schedule/gpu_demand.hpp"
#include "schedule/prediction/admission.hpp"
#include "schedule/prediction/slurm_defaults.hpp"

namespace espalier::cli {
namespace {

constexpr const char* misses_added_cpus =
    "MaxMemPerCPU adds CPUs for its memory, which Slurm's test can misjudge";

PlaceVerdict verdict_of(const Scene& scene, const Prediction& prediction, bool starts_now) {
    PlaceVerdict verdict{.partition = prediction.partition,
                         .nodes = prediction.nodes,
                         .starts_now = starts_now,
                         .doubt = prediction.doubt};
    if (prediction.is_slurms_choice && verdict.doubt.empty()) {
        verdict.doubt = "Slurm chooses this job's nodes by itself, and may take others";
        if (!scene.cluster->is_active()) verdict.doubt += ": " + scene.why_not_active();
    }
    return verdict;
}

Result<PlaceVerdict> predicted(const Scene& scene, const PlainJob& job) {
    const auto with = [&](Outlook outlook) {
        return predict(*scene.cluster, scene.load, job, outlook);
    };
    if (const auto now = with(as_it_is)) return verdict_of(scene, *now, true);
    return with(if_idle)
        .or_else([&](const Error&) { return with(at_best); })
        .map([&](const auto& later) {
            auto verdict = verdict_of(scene, later, false);
            verdict.obstacles = partition_obstacles(scene, job.spec);
            if (verdict.doubt.empty()) verdict.doubt = doubt_of_no_room(scene, job.spec);
            return verdict;
        });
}

using Reply = tl::expected<Answer, Refusal>;

bool starts_now(const Reply& reply) {
    return reply && reply->start <= std::time(nullptr);
}

// The controller's test, job_start_data(), heeds reservations, preemption and the cluster's own
// plugins. It takes the first partition that could ever run the job, so each is asked about alone.
Reply soonest_reply(const Scene& scene, const TypedJob& job) {
    auto reply = ask_controller(job);
    for (const auto& name : partitions_by_tier(*scene.cluster, job.spec)) {
        if (!reply || starts_now(reply)) break;
        if (name == reply->partition) continue;
        auto there = job;
        there.spec.partitions = {name};
        if (auto other = ask_controller(there); other && other->start < reply->start) reply = other;
    }
    return reply;
}

// Unlike a real start, the test knows nothing of --prefer, --use-min-nodes, a limit on the job's
// nodes, or the CPUs that MaxMemPerCPU adds. So it is given the request that those lead to.
Reply reply_as_for_a_start(const Scene& scene, TypedJob job, const Result<PlainJob>& admitted) {
    auto& spec = job.spec;
    if (admitted && spec.max_nodes > spec.min_nodes) {
        spec.max_nodes =
            std::clamp(admitted->spec.qos_terms.max_nodes, spec.min_nodes, spec.max_nodes);
        if (spec.use_min_nodes) {
            if (const auto now = predict(*scene.cluster, scene.load, *admitted, as_it_is))
                spec.max_nodes = std::max<std::uint32_t>(spec.min_nodes, now->nodes.size());
        }
    }
    if (admitted && admitted->spec.partitions.size() == 1 && spec.memory_mb > 0) {
        const auto& partition = admitted->spec.partitions.front();
        spec.cpus_per_node = in_partition(spec, *scene.cluster, partition, false).cpus_per_node;
        spec.cpus = std::max(spec.cpus, spec.cpus_per_node);
    }
    if (!spec.preferred.empty()) {
        auto preferring = job;
        preferring.spec.constraint = std::exchange(preferring.spec.preferred, "");
        if (auto reply = soonest_reply(scene, preferring); starts_now(reply)) return reply;
    }
    return soonest_reply(scene, job);
}

// The test fails for a job that has to wait for a reservation or for nodes out of service, and for
// one that needs nodes beyond those of its --nodelist. Such jobs are queued all the same.
std::optional<PlaceVerdict> despite_refusal(const Scene& scene, const PlainJob& job) {
    auto verdict = predicted(scene, job);
    if (!verdict) return std::nullopt;
    const bool only_waits = !predict(*scene.cluster, scene.load, job, {.heeds_jobs = false});
    const auto& named = job.spec.required;
    if (gets_cpus_for_memory(job.spec, scene.cluster->partition(verdict->partition))) {
        verdict->doubt = misses_added_cpus;
    } else if (!only_waits && (named.empty() || verdict->nodes.size() <= named.size())) {
        return std::nullopt;
    }
    // add_obstacles() has those of the partition.
    const bool lacks_room = !verdict->starts_now && verdict->obstacles.empty();
    verdict->obstacles = lacks_room ? room_obstacles(scene, job) : std::vector<Obstacle>{};
    return *verdict;
}

PlaceVerdict verdict_of(const Scene& scene, const Answer& answer,
                        const Result<PlainJob>& admitted) {
    PlaceVerdict verdict{.partition = answer.partition,
                         .nodes = scene.cluster->inventory().known_nodes_in(answer.nodes),
                         .starts_now = starts_now(answer),
                         .start = answer.start};
    if (!admitted) {
        verdict.doubt = "Slurm's test accepts the job, but " + admitted.error().message;
        return verdict;
    }
    auto there = *admitted;
    there.spec.partitions = {answer.partition};
    if (verdict.starts_now && !predict(*scene.cluster, scene.load, there, as_it_is)) {
        // The test takes it that a suspended job frees its memory, for one.
        verdict.doubt =
            "it may have to preempt jobs or share their cores, which Slurm's test can misjudge";
    } else if (there.spec.all_memory &&
               gets_cpus_for_memory(there.spec, scene.cluster->partition(answer.partition))) {
        // For any other --mem, reply_as_for_a_start() has added them.
        verdict.doubt = misses_added_cpus;
    } else if (scene.cluster->has_gpu_shares() && !gpu_demand_of(there.spec).is_fixed()) {
        verdict.doubt = "only a real start settles how its GPUs and their shares fall on nodes";
    } else {
        verdict.doubt = doubt_about_partitions(admitted->spec, *scene.cluster);
    }
    return verdict;
}

Result<PlaceVerdict> verdict_after(const Scene& scene, const Refusal& refusal,
                                   const Result<PlainJob>& admitted) {
    const auto& words = refusal.espaliers_words;
    const auto refused = fmt::format("Slurm would not run such a job ({})", refusal.cause);
    if (!admitted) {
        // Slurm's own refusals have no figures.
        const auto& cause = admitted.error().message;
        return failure(cause == words ? cause : refused + ": " + cause);
    }
    const auto fit =
        check_fit(*scene.cluster, admitted->record, applicant_for(*scene.cluster, *admitted));
    const bool is_notice = fit && fit->may_share;
    if (!words.empty() && !is_notice) return failure(words);
    if (const auto verdict =
            refusal.is_for_nodes ? despite_refusal(scene, *admitted) : std::nullopt)
        return *verdict;
    return failure(refused + "; ask for less, or see sinfo");
}

// The test ignores licences, limits and whether the partition is up.
void add_obstacles(const Scene& scene, PlainJob job, PlaceVerdict& verdict) {
    job.spec.partitions = {verdict.partition};
    const auto limits = load_limits(scene.report.value(), job.spec, verdict.partition);
    auto found = partition_obstacles(scene, job.spec);
    std::ranges::move(licence_obstacles(scene, job.spec), std::back_inserter(found));
    job.spec.qos_terms.max_nodes = unlimited;  // or the breach would go unnamed
    auto pinned = job;
    pinned.spec.required = verdict.nodes;
    pinned.spec.min_nodes = std::min<std::size_t>(job.spec.min_nodes, verdict.nodes.size());
    auto there = predict(*scene.cluster, scene.load, pinned, at_best);
    if (!there) there = predict(*scene.cluster, scene.load, job, at_best);
    if (there) std::ranges::move(limit_obstacles(limits, there->usage), std::back_inserter(found));
    for (auto& each : found) {
        if (each.is_certain) {
            verdict.obstacles.push_back(std::move(each));
        } else if (verdict.doubt.empty()) {
            verdict.doubt = "this may be in the way: " + each.text;
        }
    }
    if (verdict.obstacles.empty()) return;
    verdict.starts_now = false;
    verdict.start.reset();
    verdict.doubt.clear();
}

}  // namespace

Result<PlaceVerdict> place_offline(const Scene& scene, TypedJob job) {
    auto& spec = job.spec;
    if (spec.partitions.empty()) spec.partitions = {scene.partition};
    if (scene.is_assumed) spec.licences.clear();
    if (!spec.reservation.empty()) spec.other_demand = "--reservation";
    if (job.extras.least_minutes > 0) spec.minutes = job.extras.least_minutes;
    return predict_admission(*scene.cluster, scene.load, spec, job.options)
        .and_then([&](const PlainJob& admitted) {
            auto verdict = predicted(scene, admitted);
            if (verdict) verdict->slices = admitted.record.slices;
            return verdict;
        });
}

Result<PlaceVerdict> place_live(Scene& scene, const TypedJob& job) {
    if (const auto added = add_all_load(scene); !added) return tl::unexpected(added.error());
    auto spec = job.spec;
    if (spec.partitions.empty()) spec.partitions = {scene.partition};
    if (job.extras.least_minutes > 0) spec.minutes = job.extras.least_minutes;
    const auto limits = load_limits(scene.report.value(), spec, spec.partitions.front());
    spec.account = limits.account;
    spec.qos = limits.qos;
    spec.qos_terms = limits.terms;
    const auto admitted = predict_admission(*scene.cluster, scene.load, spec, job.options);

    // The test may answer for a partition whose limits the scheduler would hold against the job.
    auto asked = job;
    if (asked.spec.partitions.size() > 1) {
        auto open = spec;
        keep_to_open_partitions(scene, open);
        asked.spec.partitions = open.partitions;
    }
    const auto reply = reply_as_for_a_start(scene, asked, admitted);
    auto verdict =
        reply ? verdict_of(scene, *reply, admitted) : verdict_after(scene, reply.error(), admitted);
    if (!verdict) return verdict;
    if (admitted) verdict->slices = admitted->record.slices;
    // An obstacle settles that the job would not start now, but not that it would be accepted.
    const auto doubt_of_acceptance = reply ? "" : verdict->doubt;
    add_obstacles(scene, admitted.value_or(PlainJob{.spec = spec}), *verdict);
    if (verdict->doubt.empty()) verdict->doubt = doubt_of_acceptance;
    if (verdict->doubt.empty() && hands_out_partial_sockets(*scene.cluster, verdict->partition))
        verdict->doubt =
            "where only part of a socket may be had, Slurm refuses jobs that its test accepts";
    return verdict;
}

}  // namespace espalier::cli
