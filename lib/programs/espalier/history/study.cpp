// SPDX-License-Identifier: GPL-2.0-or-later
#include "programs/espalier/history/study.hpp"

#include <fmt/format.h>
#include <sys/stat.h>

#include "base/process.hpp"
#include "base/text.hpp"
#include "conf/history/reader.hpp"
#include "conf/history/times.hpp"
#include "programs/espalier/history/figures.hpp"
#include "programs/espalier/history/progress_bar.hpp"
#include "programs/espalier/input.hpp"
#include "programs/espalier/terminal.hpp"
#include "schedule/history/node_size.hpp"

namespace espalier::cli {
namespace {

constexpr std::time_t default_period = std::time_t{30} * 24 * 3600;

std::uint32_t cores_given(const Call& call) {
    return parse_digits<std::uint16_t>(call.value("cores").value_or("")).value_or(0);
}

// `total` is the size of the input, or 0 if that is not known.
Result<void> read_from(const std::vector<std::string>& program, int input, std::size_t total,
                       HistoryReader& reader, const History& history) {
    ProgressBar bar("Reading", total);
    return read_output(program, input,
                       [&](std::string_view bytes) -> Result<void> {
                           // The program moves the position of our own descriptor too.
                           bar.show(total > 0 ? lseek(input, 0, SEEK_CUR) : history.jobs.size());
                           if (history.jobs.size() <= Collector::most_jobs)
                               return reader.feed(bytes);
                           return failure(fmt::format(
                               "it has more than {} jobs, which is the limit; use --since",
                               number(Collector::most_jobs)));
                       })
        .and_then([&] { return reader.finish(); });
}

Result<void> read_history_file(const std::string& path, HistoryReader& reader,
                               const History& history) {
    const auto file = open_input(path);
    if (!file) return failure(file.error());
    struct stat status {};
    const bool has_size = fstat(file->get(), &status) == 0 && S_ISREG(status.st_mode);
    // It passes on as it is what is not compressed.
    return read_from({"gzip", "-dcf"}, file->get(), has_size ? status.st_size : 0, reader, history);
}

Result<void> read_accounting(const Scene& scene, Window window, HistoryReader& reader,
                             const History& history) {
    if (scene.report && !scene.report->has_accounting())
        return failure("this cluster keeps no accounting there; give a history with --from");
    // Seconds since 1970 stay in order when the clocks go back.
    setenv("SLURM_TIME_FORMAT", "%s", 1);
    return read_from(
        {"sacct", "--allusers", "--allocations", "--duplicates", "--local", "--parsable2",
         "--noconvert", fmt::format("--format={}", sacct_format),
         "--starttime=" + time_text(std::max<std::time_t>(window.since.value_or(0), 1)),
         "--endtime=" + (window.until ? time_text(*window.until) : "now+1minutes")},
        -1, 0, reader, history);
}

std::vector<Capacity> capacities_of(const Scene& scene) {
    std::vector<Capacity> capacities;
    for (std::uint32_t at = 0; at < scene.cluster->inventory().nodes.size(); ++at) {
        const auto node = scene.cluster->facts.node(NodeId{at}).value_or(NodeSpec{});
        capacities.push_back(
            {.cpus = scene.usable_cpus(NodeId{at}), .gpus = node.gpus, .weight = node.weight});
    }
    return capacities;
}

std::uint32_t smallest_of(const std::vector<Capacity>& capacities) {
    std::uint32_t cpus = unlimited;
    for (const auto& node : capacities) cpus = node.cpus > 0 ? std::min(cpus, node.cpus) : cpus;
    return cpus;
}

// Gives the nodes of a bare tree a size, and says which.
std::string guess_node_size(const History& history, std::vector<Capacity>& capacities) {
    const auto size = node_size_in(history, capacities.size());
    if (!size) return "Every job takes whole nodes, since the history shows no two sharing one.";
    for (auto& node : capacities) node.cpus = *size;
    return fmt::format(
        "Every node has {} CPUs, the most that the history shows on one; --cores sets another "
        "size.",
        *size);
}

std::vector<Omission> omissions_of(const Collector& collector, const HistoryReader& reader,
                                   const Merged& merged, std::size_t dropped) {
    const auto& rows = collector.left_out;
    return {
        {"steps", "job steps", rows.steps},
        {"never_started", "never started", rows.never_started},
        {"still_running", "still running", rows.still_running},
        {"outside_period", "started outside the period", rows.outside_period},
        {"repeated", "repeated", merged.repeated},
        {"requeued", "earlier runs of requeued jobs", merged.requeued},
        {"resized", "later parts of resized jobs", merged.resized},
        {"unknown_nodes",
         fmt::format("on nodes that the tree does not have (such as {})",
                     printable(collector.first_unknown_node)),
         rows.unknown_nodes},
        {"beyond_tree", "that no switch of the tree can hold", dropped},
        {"unreadable", fmt::format("unreadable ({})", reader.first_fault()), reader.unreadable()}};
}

}  // namespace

std::vector<Option> study_options() {
    return {
        {"from", "FILE", "Read this output of sacct -P, not slurmdbd; - is standard input"},
        {"since", "TIME", "Jobs that started then or later (default for slurmdbd: now-30days)"},
        {"until", "TIME", "Jobs that started then or earlier"},
        {"topology", "FILE", "Work from this topology.conf, without a controller"},
        {"config", "FILE", "With --topology: the espalier.yaml (default: the cluster's)"},
        {"cores", "N", "With --topology: each node's CPUs (default: by slurm.conf or the jobs)"},
        {"html", "FILE", "Also write one page with plots; - is standard output"},
        json_option()};
}

Result<Window> check_study_options(const Call& call) {
    if (!call.has("topology") && (call.has("config") || call.has("cores")))
        return failure("--config and --cores need --topology");
    if (call.has("cores") && cores_given(call) == 0)
        return failure("--cores takes a number from 1 to 65535");
    if (call.json() && call.value("html") == "-")
        return failure("--json and --html=- both want standard output; give --html a file");
    const auto now = std::time(nullptr);
    Window window;
    for (const auto& [name, time] : {std::pair("since", &window.since), {"until", &window.until}}) {
        const auto text = call.value(name);
        if (!text) continue;
        // A bare number, such as 20260131, is not meant as seconds.
        *time = is_digits(*text) ? std::nullopt : parse_moment(*text, now);
        if (*time) continue;
        return failure(
            fmt::format("--{}: '{}' is no time; write 2026-01-31, 2026-01-31T12:00 or "
                        "now-30days",
                        name, printable(*text)));
    }
    if (window.since && window.until && *window.until < *window.since)
        return failure("--until is before --since");
    if (!window.since && !call.has("from"))
        window.since = window.until.value_or(now) - default_period;
    return window;
}

Result<Scene> study_scene(const Call& call) {
    auto scene = scene_for(call);
    if (scene && scene->cluster->deepest_fabric({}).empty()) {
        return failure(
            "this cluster has no switch tree; describe one with --topology, which "
            "'espalier import ibnetdiscover' can write");
    }
    return scene;
}

Result<Study> load_study(const Call& call, Scene scene, Window window, Purpose purpose) {
    const auto path = call.value("from");
    const auto failure_of_source = [&](std::string_view message) {
        return failure(fmt::format("{}: {}", path.value_or("slurmdbd"), message));
    };
    auto capacities = capacities_of(scene);
    const auto processors = smallest_of(capacities);
    Collector collector(scene, window, processors);
    auto& history = collector.history;
    HistoryReader reader(purpose == Purpose::replay, [&](auto& row) { return collector.add(row); });
    const auto read = path ? read_history_file(*path, reader, history)
                           : read_accounting(scene, window, reader, history);
    if (!read) return failure_of_source(read.error().message);
    if (reader.is_swf() && purpose == Purpose::report) {
        return failure_of_source(
            "the Standard Workload Format does not say where jobs ran; use 'espalier replay'");
    }
    const auto merged = merge_records(history.jobs);

    std::vector<std::string> assumptions;
    if (reader.is_swf()) {
        assumptions.push_back(fmt::format(
            "Every job takes whole nodes, one for each {} of its processors; --cores sets that.",
            processors));
    } else if (scene.is_assumed && !call.has("cores")) {
        assumptions.push_back(guess_node_size(history, capacities));
    }
    Workload workload(*scene.cluster, std::move(capacities), std::move(history));
    auto left_out = omissions_of(collector, reader, merged, workload.dropped());
    if (workload.jobs().empty()) {
        const auto why = describe(left_out);
        return failure_of_source(why.empty() ? "it has no job; check the period"
                                             : "no job is of use. Left out: " + why);
    }
    if (scene.is_assumed) {
        assumptions.emplace_back(
            "All nodes are alike, and open to every partition. If they are not, the gain is "
            "overstated: name a copy of slurm.conf in SLURM_CONF, and leave --cores out.");
    } else if (workload.without_partition() > 0) {
        assumptions.push_back(
            fmt::format("Jobs whose partition is not known, or could not hold them today, may use "
                        "any node: {}.",
                        number(workload.without_partition())));
    }
    if (!path && scene.report && scene.report->hides_from_caller(PRIVATE_DATA_JOBS))
        assumptions.emplace_back("Under PrivateData=jobs, only an operator sees others' jobs.");
    return Study{.scene = std::move(scene),
                 .workload = std::move(workload),
                 .left_out = std::move(left_out),
                 .assumptions = std::move(assumptions)};
}

std::string describe(const std::vector<Omission>& left_out) {
    std::string text;
    for (const auto& [key, words, count] : left_out) {
        if (count > 0)
            text += fmt::format("{}{} {}", text.empty() ? "" : ", ", number(count), words);
    }
    return text;
}

}  // namespace espalier::cli
