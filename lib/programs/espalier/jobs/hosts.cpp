// SPDX-License-Identifier: GPL-2.0-or-later
#include "programs/espalier/jobs/commands.hpp"

#include <fmt/core.h>

#include <cstdlib>

#include "base/text.hpp"
#include "mpi/fill.hpp"
#include "programs/espalier/jobs/job.hpp"
#include "programs/espalier/jobs/node_order.hpp"
#include "programs/espalier/report.hpp"
#include "programs/espalier/terminal.hpp"
#include "slurm/client/api.h"

namespace espalier::cli {
namespace {

constexpr std::string_view hydra_style = "hydra";

// As the job's script has them in SLURM_TASKS_PER_NODE.
NodeCounts tasks_on(std::span<const NodeId> nodes, const Job& job, const Scene& scene) {
    const auto [spec, record] = plain_job_of(job, *scene.cluster);
    std::vector<NodeCpus> held;
    NodeCounts room;
    for (std::uint32_t at = 0; at < nodes.size(); ++at) {
        const auto threads = scene.threads_of(nodes[at]);
        const auto cores = esp_cpus_on_nth_node(job.job_resrcs, at) / threads;
        const auto used =
            spec.threads_per_core > 0 ? std::min(spec.threads_per_core, threads) : threads;
        held.push_back({.cores = cores, .cpus = cores * used});
        room.push_back(std::max(held.back().cpus / std::max(spec.cpus_per_task, 1U), 1U));
    }
    if (record.whole_nodes && record.whole_nodes->fill && scene.cluster->is_active())
        return tasks_that_fill(held, spec.cpus_per_task);
    if (spec.tasks_per_node > 0) room.assign(nodes.size(), spec.tasks_per_node);
    const bool counts_tasks = (job.bitflags & JOB_NTASKS_SET) != 0;
    return counts_tasks ? spread_tasks(room, job.num_tasks) : room;
}

void print(const Call& call, const JobName& name, const Job& job, const Scene& scene) {
    const auto nodes = nodes_from_indices(job.node_inx);
    const auto tasks = tasks_on(nodes, job, scene);
    const auto order = in_tree_order(scene, scene.partition, nodes, text_of(job.batch_host));
    const auto style = call.value("slots");
    List hosts;
    for (const auto node : order) {
        const auto& host = scene.name_of(node);
        const auto slots = tasks[std::ranges::lower_bound(nodes, node) - nodes.begin()];
        if (call.json()) {
            const auto above = scene.fabric().above(node);
            hosts.emplace_back(
                Fields{{"name", host},
                       {"node_rank", hosts.size()},
                       {"slots", slots},
                       {"leaf", above.empty() ? Value() : Value(scene.fabric()[above[0]].name)}});
        } else if (style) {
            fmt::print("{}{}{}\n", escaped(host), *style == hydra_style ? ":" : " slots=", slots);
        } else {
            fmt::print("{}\n", escaped(host));
        }
    }
    if (!call.json()) return;
    print_json(
        Fields{{"job", name.text}, {"nodes", hostlist_in_order(scene, order)}, {"hosts", hosts}});
}

Result<Status> run(const Call& call) {
    const auto id = call.value("JOB").value_or(text_of(std::getenv("SLURM_JOB_ID")));
    if (id.empty() && !call.has("JOB"))
        return wrong_call("this is not inside a job; name one, as in 'espalier hosts 123'");
    if (const auto style = call.value("slots").value_or("");
        !style.empty() && style != hydra_style) {
        return wrong_call(
            fmt::format("--slots takes no value or '{}', not '{}'", hydra_style, printable(style)));
    }
    const auto name = parse_job_name(id);
    if (!name) return wrong_call(name.error().message);
    return load_running_job(*name).and_then([&](const auto& job) {
        return live_scene(text_of(job->partition)).map([&](const Scene& scene) {
            print(call, *name, *job, scene);
            return Status::ok;
        });
    });
}

}  // namespace

Command hosts_command() {
    return {.name = "hosts",
            .summary = "Print a job's nodes in tree order, one a line",
            .examples = {{"hosts 123", "From its script's node on, switch after switch"},
                         {"hosts --slots >hostfile", "Inside a job, for Open MPI or DeepSpeed"}},
            .options = {{.name = "slots",
                         .value = std::string(hydra_style),
                         .help = "Add each node's tasks, as 'n1 slots=4'; for hydra, which MPICH "
                                 "and Intel MPI use, as 'n1:4'",
                         .value_is_optional = true,
                         .choices = {std::string(hydra_style)}},
                        json_option()},
            .positionals = {{"JOB", "Its id; the default is the job that this runs in", false}},
            .run = run};
}

}  // namespace espalier::cli
