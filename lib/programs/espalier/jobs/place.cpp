// SPDX-License-Identifier: GPL-2.0-or-later
#include "programs/espalier/jobs/commands.hpp"

#include <fmt/core.h>

#include "programs/espalier/jobs/planning.hpp"
#include "programs/espalier/jobs/requests.hpp"
#include "programs/espalier/terminal.hpp"

namespace espalier::cli {
namespace {

struct Outcome {
    std::vector<NodeId> nodes;
    bool now = true;
    std::optional<std::time_t> start = {};
};

Result<Outcome> offline(const Scene& scene, const JobShape& job) {
    if (auto nodes = plan_job(scene, job, When::now)) return Outcome{std::move(*nodes)};
    return plan_job(scene, job, When::if_idle).map([](auto&& nodes) {
        return Outcome{nodes, false};
    });
}

// The controller's own answer, so that reservations, limits and the site's plugins count too.
Result<Outcome> live(Scene& scene, const JobShape& job) {
    const auto answer = ask_controller(job);
    if (answer) {
        return Outcome{scene.inventory.known_nodes_in(answer->nodes),
                       answer->start <= std::time(nullptr), answer->start};
    }
    // Slurm's test, unlike a real job, gets no nodes beyond those of --nodelist.
    if (job.required.empty()) return tl::unexpected(answer.error());
    auto anywhere = job;
    anywhere.required.clear();
    if (const auto other = ask_controller(anywhere); !other) return tl::unexpected(other.error());
    auto planned = count_members(scene).and_then([&] { return offline(scene, job); });
    const auto named = scene.inventory.known_nodes_in(job.required).size();
    return planned && planned->nodes.size() > named ? planned : tl::unexpected(answer.error());
}

Result<Status> run(const Call& call) {
    const auto job = shape_of(call);
    if (!job) return wrong_call(job.error().message);
    if (!call.has("topology") && (call.has("config") || call.has("cores") || call.has("busy"))) {
        return wrong_call("--config, --cores and --busy need --topology");
    }
    auto scene = scene_for(call, job->partitions);
    if (!scene) return tl::unexpected(scene.error());
    const auto outcome = call.has("topology") ? offline(*scene, *job) : live(*scene, *job);
    if (!outcome) return tl::unexpected(outcome.error());
    const auto& [nodes, now, start] = *outcome;
    if (call.json()) {
        auto record = place_as_record(*scene, nodes);
        record.insert(record.end(), {{"starts_now", now}, {"start", start}});
        print_json(record);
        return Status::ok;
    }
    fmt::print("{}: {}\n", escaped(scene->hostlist_of(nodes)), describe_place(*scene, nodes));
    if (!now)
        fmt::print("It would wait {}.\n",
                   start ? "until about " + time_text(*start) : "for busy nodes");
    return Status::ok;
}

}  // namespace

Command place_command() {
    auto options = resource_options();
    for (const auto& more : {espalier_options(), offline_options(), {json_option()}}) {
        options.insert(options.end(), more.begin(), more.end());
    }
    return {
        .name = "place",
        .summary = "Say where such a job would go, without submitting it",
        .examples = {{"place -N4 --exclusive --span=leaf", "On the running cluster, as it is now"},
                     {"place --topology new.conf --cores 64 --busy 'n[1-6]' -n512",
                      "On one that is only planned"}},
        .options = options,
        .run = run};
}

}  // namespace espalier::cli
