// SPDX-License-Identifier: GPL-2.0-or-later
#include "programs/espalier/map/command.hpp"

#include <fmt/core.h>

#include "base/suggest.hpp"
#include "base/text.hpp"
#include "conf/reader_support.hpp"
#include "programs/espalier/jobs/job.hpp"
#include "programs/espalier/jobs/live_load.hpp"
#include "programs/espalier/jobs/place_text.hpp"
#include "programs/espalier/map/picture.hpp"
#include "programs/espalier/markup.hpp"
#include "programs/espalier/terminal.hpp"
#include "slurm/client/api.h"

namespace espalier::cli {
namespace {

Fields as_fields(const Tally& tally) {
    List gpus;
    for (const auto& [type, count, used] : tally.gpus) {
        gpus.emplace_back(Fields{
            {"type", type.empty() ? Value() : Value(type)}, {"count", count}, {"used", used}});
    }
    return {{"node_count", tally.nodes}, {"nodes_out_of_service", tally.down_nodes},
            {"cpus", tally.cpus},        {"used_cpus", tally.used},
            {"pool_cpus", tally.pooled}, {"job_nodes", tally.job_nodes},
            {"job_cpus", tally.job},     {"gpus", gpus}};
}

Fields as_fields(const Picture& picture, const Scene& scene) {
    List switches;
    for (std::size_t at = 0; at < scene.fabric().switches().size(); ++at) {
        if (!picture.is_drawn(at)) continue;
        const auto& each = scene.fabric().switches()[at];
        std::vector<std::string> children;
        for (const auto child : each.children) {
            if (picture.is_drawn(index_of(child))) children.push_back(scene.fabric()[child].name);
        }
        auto fields = as_fields(picture.branches[at].tally);
        fields.insert(
            fields.begin(),
            {{"name", each.name},
             {"level", each.level},
             {"switches", children},
             {"nodes", each.children.empty() ? Value(scene.hostlist_of(picture.branches[at].nodes))
                                             : Value()}});
        switches.emplace_back(std::move(fields));
    }
    auto fields = as_fields(picture.total);
    fields.insert(fields.end(), {{"job", picture.job.empty() ? Value() : Value(picture.job)},
                                 {"slices", slices_as_list(picture.slices)},
                                 {"switches", switches}});
    return fields;
}

Result<Frame> frame_for(const Call& call, const Scene& scene) {
    Frame frame;
    if (const auto name = call.value("partition")) {
        std::vector<std::string> known;
        for (const auto& each : scene.cluster->inventory().partitions) known.push_back(each.first);
        if (std::ranges::count(known, *name) == 0) {
            return failure(fmt::format("--partition: there is no partition '{}'; {}",
                                       printable(*name), suggest(*name, known)));
        }
        frame.nodes = scene.cluster->nodes_in(*name);
    }
    const auto name = call.value("switch");
    if (!name) return frame;
    const auto& switches = scene.fabric().switches();
    const auto found = std::ranges::find(switches, *name, &Switch::name);
    if (found == switches.end()) {
        return failure(
            fmt::format("--switch: the tree has no switch '{}'; 'espalier map' shows their names",
                        printable(*name)));
    }
    frame.top = SwitchId{static_cast<std::uint32_t>(found - switches.begin())};
    return frame;
}

Result<Picture> picture_with(const JobName& name, const Scene& scene, const Frame& frame) {
    const auto found = load_running_job(name);
    if (!found) return tl::unexpected(found.error());
    const auto& job = **found;
    const auto nodes = nodes_from_indices(job.node_inx);
    std::vector<std::uint32_t> cpus(scene.load.nodes.size());
    for (std::uint32_t at = 0; at < nodes.size(); ++at) {
        cpus.at(index_of(nodes[at])) = std::max(1U, esp_cpus_on_nth_node(job.job_resrcs, at));
    }
    auto picture = picture_of(scene, frame, cpus);
    picture.job = name.text;
    picture.slices = shown_slices(scene, job);
    picture.title = fmt::format("Job {} ({}): {}", name.text, excerpt(text_of(job.name), 24),
                                describe_place(scene, text_of(job.partition), nodes));
    return picture;
}

Result<Status> run(const Call& call) {
    const auto lines = parse_digits<std::uint32_t>(call.value("lines").value_or("50")).value_or(0);
    if (lines == 0) return wrong_call("--lines takes a number from 1");
    const auto job = parse_job_name(call.value("job").value_or("1"));
    if (!job) return wrong_call(job.error().message);
    const bool live = !call.has("topology");
    if (!live && call.has("job"))
        return wrong_call("--job needs the running cluster; leave --topology out");
    auto scene = scene_for(call, call.value("partition").value_or(""));
    const auto frame = scene.and_then([&](const Scene& shown) { return frame_for(call, shown); });
    if (!frame) return tl::unexpected(frame.error());
    const bool needs_jobs = live && !scene->cluster->policy.pools.empty();
    auto picture =
        (needs_jobs ? add_running_jobs(*scene).map([](auto&&) {}) : Result<void>{}).and_then([&] {
            return call.has("job") ? picture_with(*job, *scene, *frame)
                                   : picture_of(*scene, *frame, {});
        });
    if (!picture) return tl::unexpected(picture.error());
    if (picture->title.empty()) {
        picture->title =
            fmt::format("{} nodes, {} of {} CPUs{} in use", picture->total.nodes,
                        picture->total.used, picture->total.cpus, describe_gpus(picture->total));
    }
    const auto path = call.value("svg");
    if (call.json()) {
        print_json(as_fields(*picture, *scene));
    } else if (!path) {
        fmt::print("{}\n\n{}", escaped(picture->title), as_text(*picture, *scene, lines));
    }
    return (path ? write_markup(*path, as_svg(*picture, *scene)) : Result<void>{}).map([] {
        return Status::ok;
    });
}

}  // namespace

Command map_command() {
    auto options = offline_options();
    options.insert(options.begin(),
                   {{"job", "JOB", "Mark this job's nodes"},
                    {"partition", "NAME", "Show only this partition's nodes, in its tree", 'p'},
                    {"switch", "NAME", "Show only what is under this switch"},
                    {"svg", "FILE", "Write a picture instead; - is standard output"},
                    {"lines", "N", "Show as much detail as fits this many lines (default: 50)"},
                    json_option()});
    return {.name = "map",
            .summary = "Draw the fabric with its load, its pools and a job's nodes",
            .examples = {{"map --job 123", "Where the job runs"},
                         {"map --topology new.conf --svg fabric.svg", "A picture of a file"}},
            .options = options,
            .run = run};
}

}  // namespace espalier::cli
