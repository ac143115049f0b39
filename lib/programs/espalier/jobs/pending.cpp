// SPDX-License-Identifier: GPL-2.0-or-later
#include "programs/espalier/jobs/pending.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "base/text.hpp"
#include "job/comment.hpp"
#include "programs/espalier/jobs/queue_obstacles.hpp"
#include "programs/espalier/jobs/requests.hpp"
#include "schedule/prediction/concession.hpp"
#include "schedule/prediction/slurm_defaults.hpp"
#include "slurm/client/api.h"

namespace espalier::cli {
namespace {

using Kind = Obstacle::Kind;

constexpr const char* node_count_is_hidden =
    "it has room on more nodes, unless it was given --nodes; Slurm does not show that";

class Assessor {
public:
    Assessor(const Scene& scene, const ClusterReport& report, const Job& job, std::string name,
             const job_info_msg_t& all)
        : scene_(scene),
          report_(report),
          cluster_(*scene.cluster),
          job_(job),
          name_(std::move(name)),
          others_(all.job_array, all.record_count),
          state_(read_comment(text_of(job.system_comment)).state),
          plain_(plain_job_of(job, cluster_)),
          limits_(load_limits(report, plain_.spec, scene.partition)) {
        plain_.spec.qos_terms = limits_.terms;
        // An administrator may have given it more time than its partition has. Only this reason
        // shows that: Slurm gives the reason Priority without a look at the job's limits.
        plain_.spec.qos_terms.lifts_max_time |= job.state_reason == WAIT_RESOURCES;
        keep_to_open_partitions(scene, plain_.spec);
        room_doubt_ = doubt_about_partitions(plain_.spec, cluster_);
        settle_node_count();
    }

    PendingJob assess() && {
        add(hold_obstacles(job_, name_, scene_.load.now));
        add(dependency_obstacles(job_, name_, others_));
        const auto waits = result_.obstacles.size();

        const auto now = predicted(plain_);
        result_.best_now = predicted(without_span(plain_));
        add(partition_obstacles(scene_, plain_.spec));
        const bool has_partition = result_.obstacles.size() == waits;
        add(licence_obstacles(scene_, plain_.spec));
        add_limits(now);
        const bool is_barred = result_.obstacles.size() > waits;
        if (!now && has_partition) add_lack_of_room();
        if (now) add_doubts(*now);
        if (now && !is_barred && result_.doubt.empty() && waits_its_turn() &&
            !passes_slurms_test(now->partition))
            suspect("enough seems to be free, but Slurm's own test would not start such a job now");

        if (!now && room_doubt_.empty() && job_.state_reason != WAIT_RESOURCES)
            room_doubt_ = doubt_of_no_room(scene_, plain_.spec);
        if (is_barred || (!now && room_doubt_.empty())) {
            result_.fits_now = false;
            result_.doubt.clear();
        } else if (!now) {
            result_.doubt = room_doubt_;
        } else if (result_.doubt.empty()) {
            result_.fits_now = true;
        }
        if (job_.state_reason == WAIT_PRIORITY) add(jobs_ahead(scene_, job_, others_));
        result_.sooner = sooner();
        return std::move(result_);
    }

private:
    Result<Prediction> predicted(const PlainJob& job, Outlook outlook = as_it_is) const {
        return predict(cluster_, scene_.load, job, outlook);
    }

    bool is_up_to_the_scheduler() const {
        const auto reason = job_.state_reason;
        return reason == WAIT_NO_REASON || reason == WAIT_PRIORITY || reason == WAIT_RESOURCES;
    }

    // Such a reason says nothing of room or limits.
    bool waits_its_turn() const {
        const auto reason = job_.state_reason;
        return reason == WAIT_HELD || reason == WAIT_HELD_USER || reason == WAIT_TIME ||
               reason == WAIT_DEPENDENCY || reason == WAIT_DEP_INVALID ||
               reason == WAIT_ARRAY_TASK_LIMIT;
    }

    void add(std::vector<Obstacle> obstacles) {
        // Where Slurm's reason is of the same kind, it has found what we can only suspect.
        const auto reason = reason_of(job_);
        const bool is_limit =
            reason.starts_with("QOS") || reason.starts_with("Assoc") || reason.starts_with("Max");
        for (auto& each : obstacles) {
            const bool is_confirmed =
                (each.kind == Kind::limit && is_limit) ||
                (each.kind == Kind::licence && job_.state_reason == WAIT_LICENSES) ||
                (each.kind == Kind::partition && job_.state_reason == WAIT_ACCOUNT);
            if (each.is_certain || is_confirmed) {
                result_.obstacles.push_back(std::move(each));
            } else {
                suspect("this may be in the way: " + each.text);
            }
        }
    }

    void suspect(std::string doubt) {
        if (result_.doubt.empty()) result_.doubt = std::move(doubt);
    }

    // See may_have_no_node_count().
    void settle_node_count() {
        const auto reason = job_.state_reason;
        if (!may_have_no_node_count(job_) || reason == WAIT_PART_CONFIG ||
            reason == WAIT_PART_NODE_LIMIT)
            return;
        auto any_count = plain_;
        any_count.spec.max_nodes = 0;
        const auto fits = [&](const PlainJob& job, Outlook outlook) {
            return predicted(without_span(job), outlook).has_value();
        };
        const bool could_start = state_.find("could start now") != std::string::npos;
        if (!fits(plain_, at_best) || (could_start && !fits(plain_, as_it_is))) {
            if (!fits(any_count, at_best)) return;
            plain_ = any_count;
            // Slurm refuses a job that is too large for its --nodes, but queues one that only a
            // partition's limit keeps out.
            if (std::ranges::any_of(plain_.spec.partitions, [&](const std::string& name) {
                    const auto& limits = cluster_.partition(name).limits;
                    return limits.min_nodes > 1 || limits.max_cpus_per_node != unlimited;
                })) {
                suspect(node_count_is_hidden);
            }
        } else if (job_.state_reason != WAIT_RESOURCES && !predicted(plain_) &&
                   predicted(any_count)) {
            room_doubt_ = node_count_is_hidden;
        }
    }

    void add_lack_of_room() {
        add(room_obstacles(scene_, result_.best_now ? plain_ : without_span(plain_)));
        auto sharing = plain_;
        if (const auto options = concession_for_room(cluster_, scene_.load, plain_);
            !options.empty()) {
            remedy_by_options_ = fmt::format("espalier update {} {}", name_, options);
        } else if (std::exchange(sharing.spec.exclusive, false) && predicted(sharing)) {
            remedy_by_options_ = "the nodes would have room for it without --exclusive";
        }
    }

    void add_limits(const Result<Prediction>& now) {
        auto prediction = now ? now : predicted(without_span(plain_), at_best);
        if (!prediction) return;
        auto& usage = prediction->usage;
        if (!now) {
            // On other nodes it may get less than on those.
            usage["cpu"].least = plain_.spec.cpus;
            if (plain_.spec.memory_mb == 0) usage["mem"].least = 0;
        }
        usage["billing"] = {.least = count_asked(job_, "billing"), .most = unlimited};
        if (prediction->partition != scene_.partition)
            limits_ = load_limits(report_, plain_.spec, prediction->partition);
        add(limit_obstacles(limits_, usage));
    }

    void add_doubts(const Prediction& now) {
        if (!now.doubt.empty()) suspect(now.doubt);
        if (!limits_.is_complete)
            suspect("not all the limits of its account and QOS could be read");
        if (report_.hides_from_caller(PRIVATE_DATA_RESERVATIONS))
            suspect("reservations that have yet to begin are hidden from you");
        const auto* partition = report_.partition(now.partition);
        for (const auto node : now.nodes) {
            const auto& info = report_.nodes->node_array[index_of(node)];
            const bool wants_own =
                partition != nullptr && (partition->flags & PART_FLAG_EXCLUSIVE_USER) != 0 &&
                info.owner == NO_VAL && scene_.load.nodes[index_of(node)].used_cpus > 0;
            if (wants_own || (info.owner != NO_VAL && info.owner != job_.user_id) ||
                text_of(info.mcs_label) != (info.mcs_label ? text_of(job_.mcs_label) : ""))
                suspect(printable(scene_.name_of(node)) + " may be kept to another user's jobs");
        }
        // Slurm has the last word.
        if (job_.state_reason == WAIT_RESOURCES) {
            suspect("enough seems to be free, but at its last attempt Slurm found otherwise");
        } else if (!is_up_to_the_scheduler() && !waits_its_turn()) {
            suspect("enough seems to be free; 'man squeue' explains Slurm's reason");
        }
    }

    // The schedulers do not try a job that waits its turn, so its reason cannot confirm that it
    // fits. The test is the caller's, and a refusal of the owner's account or QOS says nothing.
    bool passes_slurms_test(const std::string& partition) const {
        auto spec = plain_.spec;
        spec.partitions = {partition};
        const auto reply =
            ask_controller({.spec = spec,
                            .required = text_of(job_.req_nodes),
                            .excluded = text_of(job_.exc_nodes),
                            .options = typed_options(plain_.record, cluster_.policy.levels)});
        // It also fails for any job that needs nodes beyond those of its --nodelist.
        if (!reply) return !reply.error().is_for_nodes || !spec.required.empty();
        if (reply->start <= std::time(nullptr)) return true;
        // _delayed_job_start_time() adds a delay for the partition's queue, this job included.
        // The answer for the smallest job shows that delay alone.
        const auto smallest = ask_controller({.spec = {.qos = spec.qos,
                                                       .account = spec.account,
                                                       .cpus = 1,
                                                       .cpus_per_node = 1,
                                                       .memory_mb = 1,
                                                       .partitions = spec.partitions,
                                                       .reservation = spec.reservation,
                                                       .minutes = spec.minutes}});
        return !smallest || reply->start <= smallest->start;
    }

    std::string sooner() const {
        const auto& obstacles = result_.obstacles;
        const auto curable = std::ranges::find_if(obstacles, [](const Obstacle& each) {
            return !each.remedy.empty() && each.kind != Kind::size;
        });
        if (curable != obstacles.end()) return curable->remedy;
        const auto has = [&](Kind kind) {
            return std::ranges::count(obstacles, kind, &Obstacle::kind) > 0;
        };
        if (has(Kind::licence)) return "no option helps; it needs jobs with that licence to end";
        if (!remedy_by_options_.empty()) return remedy_by_options_;
        if (has(Kind::size) || has(Kind::policy))
            return "no waiting helps; the job has to ask for less, or the cluster to change";
        if (!result_.fits_now) return "not known";
        if (*result_.fits_now) {
            return "it fits now, so no option of Espalier's holds it back; behind other jobs, a "
                   "shorter TimeLimit lets backfill start it sooner";
        }
        if (has(Kind::reservation) || has(Kind::nodes))
            return "no option helps; it has to wait for what is in its way, or ask for less";
        return "no option helps; it needs other jobs to end, or has to ask for less";
    }

    const Scene& scene_;
    const ClusterReport& report_;
    const Cluster& cluster_;
    const Job& job_;
    std::string name_;
    std::span<const Job> others_;
    std::string state_;  // by its comment
    PlainJob plain_;
    JobLimits limits_;
    std::string room_doubt_;  // why a job that seems to have no room may have some
    std::string remedy_by_options_;
    PendingJob result_;
};

}  // namespace

std::string reason_of(const Job& job) {
    return text_of(job.state_desc != nullptr ? job.state_desc : ESP_REASON_TEXT(job.state_reason));
}

PendingJob assess_pending(const Scene& scene, const Job& job, const std::string& name,
                          const job_info_msg_t& all_jobs) {
    return Assessor(scene, scene.report.value(), job, name, all_jobs).assess();
}

}  // namespace espalier::cli
