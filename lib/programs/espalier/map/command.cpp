// SPDX-License-Identifier: GPL-2.0-or-later
#include "programs/espalier/map/command.hpp"

#include <fmt/core.h>
#include <cstring>
#include <fstream>

#include "base/text.hpp"
#include "conf/reader_support.hpp"
#include "programs/espalier/jobs/job.hpp"
#include "programs/espalier/jobs/live_load.hpp"
#include "programs/espalier/jobs/place_text.hpp"
#include "programs/espalier/map/picture.hpp"
#include "programs/espalier/terminal.hpp"
#include "slurm/client/api.h"

namespace espalier::cli {
namespace {

Fields as_fields(const Tally& tally) {
    return {{"node_count", tally.nodes}, {"nodes_out_of_service", tally.down_nodes},
            {"cpus", tally.cpus},        {"used_cpus", tally.used},
            {"pool_cpus", tally.pooled}, {"job_nodes", tally.job_nodes},
            {"job_cpus", tally.job}};
}

Fields as_fields(const Picture& picture, const Scene& scene) {
    List switches;
    for (std::size_t at = 0; at < scene.fabric().switches().size(); ++at) {
        const auto& each = scene.fabric().switches()[at];
        std::vector<std::string> children;
        for (const auto child : each.children) children.push_back(scene.fabric()[child].name);
        auto fields = as_fields(picture.branches[at].tally);
        fields.insert(
            fields.begin(),
            {{"name", each.name},
             {"level", each.level},
             {"switches", children},
             {"nodes", children.empty() ? Value(scene.hostlist_of(each.nodes)) : Value()}});
        switches.emplace_back(std::move(fields));
    }
    auto fields = as_fields(picture.total);
    fields.insert(fields.end(), {{"job", picture.job.empty() ? Value() : Value(picture.job)},
                                 {"switches", switches}});
    return fields;
}

Result<Picture> picture_with(const JobName& name, const Scene& scene) {
    const auto found = load_job(name);
    if (!found) return tl::unexpected(found.error());
    if (!*found) return no_such_job(name);
    const auto& job = **found;
    if (!holds_nodes(job))
        return failure(
            fmt::format("job {0} has no nodes now; see 'espalier explain {0}'", name.text));
    const auto nodes = nodes_from_indices(job.node_inx);
    std::vector<std::uint32_t> cpus(scene.load.nodes.size());
    for (std::uint32_t at = 0; at < nodes.size(); ++at) {
        cpus.at(index_of(nodes[at])) = std::max(1U, esp_cpus_on_nth_node(job.job_resrcs, at));
    }
    auto picture = picture_of(scene, cpus);
    picture.job = name.text;
    picture.title = fmt::format("Job {} ({}): {}", name.text, excerpt(text_of(job.name), 24),
                                describe_place(scene, text_of(job.partition), nodes));
    return picture;
}

Result<void> write_svg(const std::string& path, const std::string& svg) {
    std::ofstream file(path == "-" ? "/dev/stdout" : path);
    if (file << svg << std::flush) return {};
    return failure(
        fmt::format("{}: cannot write it ({}); check its folder", path, std::strerror(errno)));
}

Result<Status> run(const Call& call) {
    const auto lines = parse_digits<std::uint32_t>(call.value("lines").value_or("50")).value_or(0);
    if (lines == 0) return wrong_call("--lines takes a number from 1");
    const auto job = parse_job_name(call.value("job").value_or("1"));
    if (!job) return wrong_call(job.error().message);
    const bool live = !call.has("topology");
    if (!live && call.has("job"))
        return wrong_call("--job needs the running cluster; leave --topology out");
    auto scene = scene_for(call);
    auto picture =
        scene
            .and_then([&](Scene& shown) {
                return live && !shown.cluster->policy.pools.empty()
                           ? add_running_jobs(shown).map([](auto&&) {})
                           : Result<void>{};
            })
            .and_then([&] {
                return call.has("job") ? picture_with(*job, *scene) : picture_of(*scene, {});
            });
    if (!picture) return tl::unexpected(picture.error());
    if (picture->title.empty()) {
        picture->title = fmt::format("{} nodes, {} of {} CPUs in use", picture->total.nodes,
                                     picture->total.used, picture->total.cpus);
    }
    const auto path = call.value("svg");
    if (call.json()) {
        print_json(as_fields(*picture, *scene));
    } else if (!path) {
        fmt::print("{}\n\n{}", escaped(picture->title), as_text(*picture, *scene, lines));
    }
    return (path ? write_svg(*path, as_svg(*picture, *scene)) : Result<void>{}).map([] {
        return Status::ok;
    });
}

}  // namespace

Command map_command() {
    auto options = offline_options();
    options.insert(options.begin(),
                   {{"job", "JOB", "Mark this job's nodes"},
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
