// SPDX-License-Identifier: GPL-2.0-or-later
#include "programs/espalier/jobs/commands.hpp"

#include <fmt/core.h>

#include "programs/espalier/hostlist.hpp"
#include "programs/espalier/jobs/node_order.hpp"
#include "programs/espalier/jobs/place_text.hpp"
#include "programs/espalier/jobs/place_verdict.hpp"
#include "programs/espalier/jobs/slice_text.hpp"
#include "programs/espalier/jobs/typed_options.hpp"
#include "programs/espalier/terminal.hpp"
#include "schedule/prediction/slurm_defaults.hpp"

namespace espalier::cli {
namespace {

// With the numbers of the nodes that it names, and its implied figures.
Result<void> complete(TypedJob& job, const Inventory& inventory) {
    const auto required = inventory.nodes_in(job.required);
    const auto excluded = inventory.nodes_in(job.excluded);
    if (!required || !excluded) return failure((required ? excluded : required).error());
    job.spec.required = *required;
    job.spec.excluded = *excluded;
    if (job.extras.arbitrary && job.spec.tasks == 0)
        job.spec.tasks = expand_hostlist(job.required).value_or(Names{}).size();
    return with_implied_figures(job.spec).map([&](const JobSpec& spec) { job.spec = spec; });
}

void print(const Scene& scene, const TypedJob& job, const PlaceVerdict& verdict, bool as_json) {
    const auto& [partition, nodes, starts_now, start, obstacles, doubt, sizes] = verdict;
    const auto slices = shown_slices(scene, partition, nodes, sizes);
    JobRecord record{.slices = sizes};  // which --segment may have given
    std::ignore = read_options(job.options, scene.cluster->policy.levels, record);
    const auto ranks = rank_order_of(scene, record, partition, nodes);
    if (as_json) {
        auto fields = place_as_fields(scene, partition, nodes);
        fields.insert(fields.end(), {{"starts_now", starts_now},
                                     {"start", start},
                                     {"rank_order", ranks},
                                     {"partition", partition.empty() ? Value() : Value(partition)},
                                     {"obstacles", obstacles_as_list(obstacles)},
                                     {"doubt", doubt.empty() ? Value() : Value(doubt)},
                                     {"slices", slices_as_list(slices)}});
        return print_json(fields);
    }
    fmt::print("{}: {}\n", escaped(scene.hostlist_of(nodes)),
               describe_place(scene, partition, nodes));
    for (const auto& line : slices_as_lines(slices, 8)) fmt::print("slice {}\n", escaped(line));
    if (ranks) fmt::print("Its ranks would follow the tree: {}.\n", escaped(*ranks));
    for (const auto& each : obstacles) fmt::print("It would wait: {}.\n", escaped(each.text));
    if (!starts_now && obstacles.empty()) {
        const bool are_up = std::ranges::all_of(
            nodes, [&](NodeId node) { return scene.load.nodes[index_of(node)].in_service; });
        fmt::print("It would wait {}.\n", start    ? "until about " + time_text(*start)
                                          : are_up ? "for busy nodes"
                                                   : "for nodes that are out of service");
    }
    if (!doubt.empty()) fmt::print("This is not certain: {}.\n", escaped(doubt));
}

Result<Status> run(const Call& call) {
    auto job = typed_job_in(call);
    if (!job) return wrong_call(job.error().message);
    const bool is_offline = call.has("topology");
    if (!is_offline && (call.has("config") || call.has("cores") || call.has("busy")))
        return wrong_call("--config, --cores and --busy need --topology");
    auto scene = scene_for(call, call.value("partition").value_or(""));
    if (!scene) return tl::unexpected(scene.error());
    return complete(*job, scene->cluster->inventory())
        .and_then(
            [&] { return is_offline ? place_offline(*scene, *job) : place_live(*scene, *job); })
        .map([&](const PlaceVerdict& verdict) {
            print(*scene, *job, verdict, call.json());
            return Status::ok;
        });
}

}  // namespace

Command place_command() {
    auto options = sbatch_options();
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
