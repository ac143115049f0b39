// SPDX-License-Identifier: GPL-2.0-or-later
#include "programs/espalier/jobs/obstacles.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <array>
#include <set>

#include "base/text.hpp"
#include "programs/espalier/terminal.hpp"
#include "schedule/prediction/blockers.hpp"
#include "schedule/prediction/licences.hpp"
#include "schedule/prediction/slurm_defaults.hpp"

namespace espalier::cli {
namespace {

using Kind = Obstacle::Kind;

constexpr std::time_t a_year = std::time_t{365} * 24 * 60 * 60;  // what Slurm takes for no end

// In the order of the enumeration. JSON has these, so none may change.
constexpr std::array kind_names{"array",    "begin",       "dependency", "hold",      "jobs",
                                "licence",  "limit",       "nodes",      "partition", "policy",
                                "priority", "reservation", "size"};
static_assert(kind_names.size() == static_cast<std::size_t>(Kind::size) + 1);

// "jobs 4, 7, 9, 11 and 12 more"
std::string list_jobs(std::span<const RunningJob* const> jobs) {
    constexpr std::size_t most_named = 4;
    std::vector<std::string> ids;
    for (const auto* job : jobs.first(jobs.size() <= most_named + 1 ? jobs.size() : most_named))
        ids.push_back(job->id);
    auto text = fmt::format("job{} {}", jobs.size() == 1 ? "" : "s", fmt::join(ids, ", "));
    if (jobs.size() > ids.size()) text += fmt::format(" and {} more", jobs.size() - ids.size());
    return text;
}

// With the time by which the first of them ends.
std::string list_jobs_by_end(std::vector<const RunningJob*> jobs) {
    sort_by_end(jobs);
    if (jobs.front()->end == 0) return list_jobs(jobs);
    return fmt::format("{} ({}ends by {})", list_jobs(jobs), jobs.size() == 1 ? "" : "the first ",
                       time_text(jobs.front()->end));
}

// "6 CPUs, 400 MB, gpu:h100:1"
std::string describe_holdings(const Scene& scene, const Blockers& blockers) {
    const auto is_needed = [&](NodeId node) {
        return std::ranges::binary_search(blockers.nodes, node);
    };
    std::uint64_t cpus = 0;
    std::uint64_t memory_mb = 0;
    std::map<std::pair<std::string, std::string>, std::uint64_t> gres;
    for (const auto* job : blockers.jobs) {
        for (const auto& holding : job->holdings) {
            if (!is_needed(holding.node)) continue;
            cpus += holding.cores.size() * scene.threads_of(holding.node);
            memory_mb += holding.memory_mb;
        }
        for (const auto& [node, list] : job->gres) {
            if (!is_needed(node)) continue;
            for (const auto& each : list) gres[{each.kind, each.type}] += each.count;
        }
    }
    auto text = fmt::format("{} CPU{}", cpus, cpus == 1 ? "" : "s");
    if (memory_mb > 0) text += fmt::format(", {} MB", memory_mb);
    for (const auto& [name, count] : gres)
        text += ", " + describe(GresCount{.kind = name.first, .type = name.second, .count = count});
    return text;
}

Obstacle obstacle_of(const Scene& scene, const Blockers& blockers) {
    const auto end = blockers.jobs.back()->end;
    return {.kind = Kind::jobs,
            .text = fmt::format("{} would suit it, but {} hold{} {} there{}",
                                scene.hostlist_of(blockers.nodes), list_jobs(blockers.jobs),
                                blockers.jobs.size() == 1 ? "s" : "",
                                describe_holdings(scene, blockers),
                                end == 0 ? "" : ", until " + time_text(end) + " at the latest")};
}

Obstacle reservation_obstacle(const Scene& scene, const Reservation& reservation,
                              std::span<const NodeId> nodes) {
    const bool is_partial = !reservation.cores.at(nodes.front()).empty();
    const auto what =
        fmt::format("{} holds {}{}",
                    reservation.name.empty() ? "a reservation that you may not see"
                                             : "reservation " + printable(reservation.name),
                    is_partial ? "cores of " : "", scene.hostlist_of(nodes));
    if (const auto wait = reservation.start - scene.load.now; wait > 0) {
        return {
            .kind = Kind::reservation,
            .text = fmt::format("{} from {}, before the job's time limit would end", what,
                                time_text(reservation.start)),
            .remedy = wait < 120
                          ? ""
                          : fmt::format("a TimeLimit below {} minutes ends before that reservation",
                                        wait / 60)};
    }
    const bool has_end = !reservation.name.empty() && reservation.end - reservation.start < a_year;
    return {.kind = Kind::reservation,
            .text = what + (has_end ? " until " + time_text(reservation.end) : "")};
}

void add_reservations_on(std::span<const NodeId> nodes, const Scene& scene, const JobSpec& job,
                         const std::string& partition, std::vector<Obstacle>& obstacles) {
    for (const auto* each :
         reservations_in_the_way(scene.load, job, scene.cluster->partition(partition))) {
        std::vector<NodeId> held;
        std::ranges::copy_if(nodes, std::back_inserter(held),
                             [&](NodeId node) { return each->cores.contains(node); });
        if (!held.empty()) obstacles.push_back(reservation_obstacle(scene, *each, held));
    }
}

void add_nodes_that(bool NodeLoad::*fails, std::string_view words, std::span<const NodeId> nodes,
                    const Scene& scene, std::vector<Obstacle>& obstacles) {
    std::vector<NodeId> found;
    std::ranges::copy_if(nodes, std::back_inserter(found),
                         [&](NodeId node) { return !(scene.load.nodes[index_of(node)].*fails); });
    if (found.empty()) return;
    obstacles.push_back(
        {.kind = Kind::nodes,
         .text = fmt::format("{} would suit it, but {} {}", scene.hostlist_of(found),
                             found.size() == 1 ? "is" : "are", words)});
}

void add_jobs_on(std::span<const NodeId> nodes, const Scene& scene,
                 std::vector<Obstacle>& obstacles) {
    std::set<const RunningJob*> jobs;
    std::vector<NodeId> busy;
    for (const auto node : nodes) {
        const auto tenants = scene.load.tenants_of(node);
        for (const auto& tenant : tenants) jobs.insert(&tenant.job);
        if (!tenants.empty() || scene.load.nodes[index_of(node)].used_cpus > 0)
            busy.push_back(node);
    }
    if (busy.empty()) return;
    obstacles.push_back(
        {.kind = Kind::jobs,
         .text = fmt::format("{} would suit it, but {} in use by {}", scene.hostlist_of(busy),
                             busy.size() == 1 ? "is" : "are",
                             jobs.empty() ? "jobs that you may not see"
                                          : list_jobs_by_end({jobs.begin(), jobs.end()}))});
}

std::optional<Obstacle> obstacle_of_partition(const Scene& scene, const JobSpec& job,
                                              const std::string& name) {
    using enum Partition::State;
    const auto& cluster = *scene.cluster;
    if (const auto within = check_partition_limits(job, cluster, name); !within) {
        const auto& message = within.error().message;
        const auto end = message.rfind("; ");
        return Obstacle{.kind = Kind::partition,
                        .text = message.substr(0, end),
                        .remedy = message.substr(end + 2)};
    }
    if (const auto state = cluster.partition(name).state; state == down || state == inactive) {
        return Obstacle{.kind = Kind::partition,
                        .text = fmt::format("partition {} is {}", printable(name),
                                            state == down ? "DOWN" : "INACTIVE"),
                        .remedy = "use another partition, or ask the administrator"};
    }
    const auto* settings = scene.report ? scene.report->partition(name) : nullptr;
    if (settings == nullptr) return std::nullopt;
    for (const auto& [kind, own, allowed, denied] :
         {std::tuple{"QOS", job.qos, text_of(settings->allow_qos), text_of(settings->deny_qos)},
          {"account", job.account, text_of(settings->allow_accounts),
           text_of(settings->deny_accounts)}}) {
        const bool by_allowed = !allowed.empty() && lowercase(allowed) != "all";
        const auto list = lowercase(by_allowed ? allowed : denied);
        if (own.empty() || (std::ranges::count(split(list, ','), own) > 0) == by_allowed) continue;
        // An account is let in by any above it, and a job with several QOS by any one.
        return Obstacle{.kind = Kind::partition,
                        .text = fmt::format("partition {} {} {} {}, and the job has {}",
                                            printable(name), by_allowed ? "allows only" : "denies",
                                            kind, printable(list), printable(own)),
                        .remedy = fmt::format("use another partition or {}", kind),
                        .is_certain = !by_allowed || (kind == std::string_view("QOS") &&
                                                      own.find(',') == own.npos)};
    }
    return std::nullopt;
}

}  // namespace

List obstacles_as_list(std::span<const Obstacle> obstacles) {
    List list;
    for (const auto& each : obstacles)
        list.emplace_back(Fields{{"kind", kind_names.at(static_cast<std::size_t>(each.kind))},
                                 {"text", each.text}});
    return list;
}

std::vector<Obstacle> partition_obstacles(const Scene& scene, const JobSpec& job) {
    std::vector<Obstacle> obstacles;
    for (const auto& name : job.partitions) {
        auto obstacle = obstacle_of_partition(scene, job, name);
        if (!obstacle) return {};
        obstacles.push_back(std::move(*obstacle));
    }
    return obstacles;
}

void keep_to_open_partitions(const Scene& scene, JobSpec& job) {
    auto open = job.partitions;
    std::erase_if(open, [&](const auto& name) {
        return obstacle_of_partition(scene, job, name).has_value();
    });
    if (!open.empty()) job.partitions = std::move(open);
}

std::vector<Obstacle> room_obstacles(const Scene& scene, const PlainJob& job) {
    const auto& cluster = *scene.cluster;
    const auto& load = scene.load;
    const auto with = [&](Outlook outlook) { return predict(cluster, load, job, outlook); };
    const auto ever = with(at_best);
    if (!ever) {
        return {{.kind = Kind::size,
                 .text = "even on an idle cluster, " + ever.error().message,
                 .remedy = "no waiting helps; the job has to ask for less"}};
    }
    std::vector<Obstacle> obstacles;
    if (const auto* own = own_reservation(load, job.spec);
        own != nullptr && own->start > load.now && !own->outlasts) {
        obstacles.push_back({.kind = Kind::reservation,
                             .text = fmt::format("its reservation {} begins at {}",
                                                 printable(own->name), time_text(own->start))});
        return obstacles;
    }
    // Each is named if the job fits without it, or cannot fit with it.
    const auto nodes = suitable_nodes(cluster, load, job);
    const auto unreserved = with({.heeds_reservations = false});
    if (unreserved || !with({.heeds_jobs = false, .heeds_outages = false}))
        add_reservations_on(nodes, scene, job.spec, (unreserved ? unreserved : ever)->partition,
                            obstacles);
    if (with({.heeds_outages = false}) || !with(if_idle))
        add_nodes_that(&NodeLoad::in_service, "out of service", nodes, scene, obstacles);
    if (const auto blockers = find_blockers(cluster, load, job);
        blockers && !blockers->jobs.empty()) {
        obstacles.push_back(obstacle_of(scene, *blockers));
    } else if (with({.heeds_jobs = false}) || obstacles.empty()) {
        add_jobs_on(nodes, scene, obstacles);
        add_nodes_that(&NodeLoad::is_ready, "completing a job, rebooting or not responding", nodes,
                       scene, obstacles);
    }
    return obstacles;
}

// Whether _allocate_sc() of cons_tres hands out the rest of a socket that has specialised cores, or
// jobs of other partitions, depends on what has run in the partition before.
std::string doubt_of_no_room(const Scene& scene, const JobSpec& job) {
    const bool by_socket = std::ranges::any_of(job.partitions, [&](const std::string& name) {
        return scene.cluster->partition(name).allocates_sockets;
    });
    return by_socket ? "only whole sockets were counted, and Slurm may hand out part of one" : "";
}

std::vector<Obstacle> licence_obstacles(const Scene& scene, const JobSpec& job) {
    std::vector<Obstacle> obstacles;
    for (const auto& [wanted, licence, is_certain] : lacking_licences(scene.load, job)) {
        std::vector<const RunningJob*> users;
        for (const auto& each : scene.load.jobs()) {
            if (count_of(each.licences, wanted) > 0) users.push_back(&each);
        }
        auto text = fmt::format("the job needs {} of licence {}, and {} of {} {} in use",
                                wanted.count, printable(wanted.kind), licence.used, licence.total,
                                licence.used == 1 ? "is" : "are");
        if (!users.empty()) text += " by " + list_jobs_by_end(users);
        if (licence.reserved > 0) text += fmt::format("; {} reserved", licence.reserved);
        obstacles.push_back({.kind = Kind::licence, .text = text, .is_certain = is_certain});
    }
    return obstacles;
}

std::vector<Obstacle> limit_obstacles(const JobLimits& limits, const Usage& usage) {
    std::vector<Obstacle> obstacles;
    for (const auto& [text, is_certain] : find_breaches(limits.in_force, usage)) {
        obstacles.push_back({.kind = Kind::limit,
                             .text = text,
                             .remedy = "the job has to be within that limit; sacctmgr shows it",
                             .is_certain = is_certain});
    }
    return obstacles;
}

}  // namespace espalier::cli
