// SPDX-License-Identifier: GPL-2.0-or-later
#include "programs/espalier/jobs/queue_obstacles.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/text.hpp"
#include "job/comment.hpp"
#include "programs/espalier/terminal.hpp"
#include "slurm/client/api.h"

namespace espalier::cli {
namespace {

using Kind = Obstacle::Kind;

bool is_held(const Job& job) {
    return job.priority == 0;
}

// Slurm shows the time of submission, or none, for a job that has no other.
std::time_t begin_of(const Job& job) {
    return job.state_reason == WAIT_TIME ? std::max(job.eligible_time, job.start_time)
                                         : job.eligible_time;
}

bool is_eligible(const Job& job, std::time_t now) {
    return is_pending(job) && !is_held(job) && text_of(job.dependency).empty() &&
           begin_of(job) <= now;
}

// " (job 5 is RUNNING)" for "afterok:5_*(unfulfilled)".
std::string state_of_awaited(std::string_view condition, std::span<const Job> others) {
    const auto rest = condition.substr(condition.find(':') + 1);
    const auto id =
        parse_digits<std::uint32_t>(rest.substr(0, rest.find_first_not_of("0123456789")));
    const auto found =
        std::ranges::find_if(others, [&](const Job& other) { return ESP_JOB_ID(other) == id; });
    if (found == others.end() || found->array_job_id != 0) return "";
    return fmt::format(" (job {} is {})", id_of(*found), slurm_job_state_string(found->job_state));
}

}  // namespace

std::vector<Obstacle> hold_obstacles(const Job& job, const std::string& name, std::time_t now) {
    std::vector<Obstacle> obstacles;
    const auto update = "scontrol update JobId=" + name;
    if (is_unfit_state(read_comment(text_of(job.system_comment)).state)) {
        obstacles.push_back(
            {.kind = Kind::policy, .text = "it cannot run under the policy as it is"});
    } else if (is_held(job) && job.state_reason != FAIL_BAD_CONSTRAINTS) {
        const bool by_admin = job.state_reason == WAIT_HELD;
        obstacles.push_back(
            {.kind = Kind::hold,
             .text = by_admin ? "an administrator holds it" : "it is held",
             .remedy = "scontrol release " + name + (by_admin ? ", by an administrator" : "")});
    }
    if (const auto begin = begin_of(job); begin > now) {
        obstacles.push_back({.kind = Kind::begin,
                             .text = "it may not begin before " + time_text(begin),
                             .remedy = update + " StartTime=now"});
    }
    if (job.state_reason == WAIT_ARRAY_TASK_LIMIT) {
        obstacles.push_back({.kind = Kind::array,
                             .text = fmt::format("only {} of its array's tasks may run at a time",
                                                 job.array_max_tasks),
                             .remedy = update + " ArrayTaskThrottle=0"});
    }
    return obstacles;
}

// Slurm lists those that are left, each with its state, joined by "," for all or "?" for any.
std::vector<Obstacle> dependency_obstacles(const Job& job, const std::string& name,
                                           std::span<const Job> others) {
    std::vector<Obstacle> obstacles;
    const auto list = text_of(job.dependency);
    const bool any_will_do = list.find('?') != list.npos;
    const auto conditions = split(list, any_will_do ? '?' : ',');
    const auto has_failed = [](std::string_view each) { return each.ends_with("(failed)"); };
    const bool is_hopeless = any_will_do ? std::ranges::all_of(conditions, has_failed)
                                         : std::ranges::any_of(conditions, has_failed);
    const auto remedy = fmt::format("scontrol update JobId={} Dependency=", name);
    constexpr std::size_t most_named = 5;
    std::size_t named = 0;
    for (const auto each : conditions) {
        if (each.empty() || has_failed(each) != is_hopeless || named++ >= most_named) continue;
        const auto condition = printable(each.substr(0, each.find('(')));
        obstacles.push_back(
            {.kind = Kind::dependency,
             .text = fmt::format("its dependency {} {}{}", condition,
                                 is_hopeless ? "can never be met" : "is not met yet",
                                 state_of_awaited(each, others)),
             .remedy = is_hopeless ? fmt::format("it will never start as it is: scancel {}, or {}",
                                                 name, remedy)
                                   : remedy + " lets it start without"});
    }
    return obstacles;
}

// Slurm goes by the partition's tier, then by priority, then by age.
std::vector<Obstacle> jobs_ahead(const Scene& scene, const Job& job, std::span<const Job> others) {
    const auto& cluster = *scene.cluster;
    const auto partitions = text_of(job.partition);
    std::vector<bool> own_nodes(scene.load.nodes.size());
    for (const auto name : split(partitions, ',')) {
        for (const auto node : cluster.nodes_in(name)) own_nodes[index_of(node)] = true;
    }
    std::map<std::string, std::uint32_t, std::less<>> rival_tiers;
    for (const auto& [name, partition] : cluster.facts.partitions) {
        if (std::ranges::any_of(cluster.nodes_in(name),
                                [&](NodeId node) { return own_nodes[index_of(node)]; }))
            rival_tiers[name] = partition.priority_tier + 1;
    }
    const auto rank = [&](const Job& each) {
        std::uint32_t tier = 0;
        const auto names = text_of(each.partition);
        for (const auto name : split(names, ',')) {
            if (const auto found = rival_tiers.find(name); found != rival_tiers.end())
                tier = std::max(tier, found->second);
        }
        return std::tuple(tier, each.priority, -std::int64_t{ESP_JOB_ID(each)});
    };
    const auto own = rank(job);
    const Job* first = nullptr;
    std::size_t count = 0;
    for (const auto& other : others) {
        const bool competes = other.state_reason == WAIT_RESOURCES ||
                              other.state_reason == WAIT_PRIORITY ||
                              other.state_reason == WAIT_NO_REASON;
        if (!competes || !is_eligible(other, scene.load.now) || rank(other) <= own) continue;
        ++count;
        if (first == nullptr || rank(other) > rank(*first)) first = &other;
    }
    std::string text = scene.report && scene.report->hides_from_caller(PRIVATE_DATA_JOBS)
                           ? "jobs that you may not see are ahead of it in the queue"
                           : "";
    if (first != nullptr) {
        text = fmt::format(
            "job {} is ahead of it in the queue{}, with priority {} in partition {} against its {}",
            id_of(*first), count > 1 ? fmt::format(", the first of {}", count) : "",
            first->priority, printable(text_of(first->partition)), job.priority);
    }
    if (text.empty()) return {};
    return {{.kind = Kind::priority, .text = text}};
}

}  // namespace espalier::cli
