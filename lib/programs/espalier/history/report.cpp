// SPDX-License-Identifier: GPL-2.0-or-later
#include <fmt/format.h>

#include "job/comment.hpp"
#include "programs/espalier/history/commands.hpp"
#include "programs/espalier/history/figures.hpp"
#include "programs/espalier/history/records_section.hpp"
#include "programs/espalier/terminal.hpp"

namespace espalier::cli {
namespace {

using Tone = Chart::Tone;

constexpr auto at_best = &Locality::at_best_level;
constexpr auto needless = &Locality::needless_top_crossings;
constexpr std::size_t most_bars = 16;

// Some jobs that have something in common.
struct Group {
    std::string label;
    Fields key;  // the same, for JSON
    Locality locality;
};

std::vector<Group> partitions_of(const Survey& survey) {
    std::vector<Group> groups;
    for (const auto& [name, locality] : survey.by_partition)
        groups.push_back({name.empty() ? "-" : name, {{"name", name}}, locality});
    std::ranges::stable_sort(groups, std::greater{},
                             [](auto& group) { return group.locality.all.node_hours; });
    return groups;
}

std::vector<Group> sizes_of(const Survey& survey) {
    std::vector<Group> groups;
    for (const auto& [most, locality] : survey.by_size) {
        const auto least = most / 2 + 1;
        groups.push_back({least == most ? fmt::format("{} nodes", most)
                                        : fmt::format("{}-{} nodes", least, most),
                          {{"min_nodes", least}, {"max_nodes", most}},
                          locality});
    }
    return groups;
}

std::vector<Group> periods_of(const Survey& survey) {
    constexpr std::time_t hour = 3600;
    std::vector<Group> groups;
    for (const auto& locality : survey.by_period) {
        const auto start = survey.first_period + survey.period * std::ssize(groups);
        // Once the clocks have gone back, a day begins an hour before midnight.
        auto label = survey.period > hour ? time_text(start + 2 * hour).substr(0, 10)
                                          : time_text(start).substr(5, 11).replace(5, 1, " ");
        groups.push_back(
            {std::move(label), {{"start", start}, {"seconds", survey.period}}, locality});
    }
    return groups;
}

List list_of(const std::vector<Group>& groups) {
    List list;
    for (const auto& group : groups) list.emplace_back(with_locality(group.key, group.locality));
    return list;
}

Table table_of(std::string key, const std::vector<Group>& groups) {
    Table table{.header = with_locality_header({std::move(key)})};
    for (const auto& group : groups) {
        if (group.locality.all.jobs > 0)
            table.rows.push_back(with_locality({group.label}, group.locality));
    }
    return table;
}

Section bars_section(std::string title, std::string key, const std::vector<Group>& groups) {
    Section section{.title = std::move(title), .table = table_of(std::move(key), groups)};
    if (groups.size() < 2) return section;
    section.folds_table = true;
    for (const auto& [name, share] :
         {std::pair("Share of jobs", &share_of_jobs), {"Share of node-hours", &share_of_hours}}) {
        Chart chart{
            .title = name,
            .series = {{"at best level", Tone::good}, {"needless top crossing", Tone::bad}}};
        for (const auto& group : std::span(groups).first(std::min(groups.size(), most_bars))) {
            chart.labels.push_back(group.label);
            chart.series[0].values.push_back(share(group.locality, at_best));
            chart.series[1].values.push_back(share(group.locality, needless));
        }
        section.charts.push_back(std::move(chart));
    }
    return section;
}

Section time_section(const std::vector<Group>& periods) {
    Chart chart{.kind = Chart::Kind::timeline,
                .title = "Share of jobs, by their start",
                .series = {{"needless top crossing", Tone::bad},
                           {"otherwise above best level", Tone::pale},
                           {"at best level", Tone::good}}};
    for (const auto& [label, key, locality] : periods) {
        const auto bad = share_of_jobs(locality, needless);
        const auto good = share_of_jobs(locality, at_best);
        chart.labels.push_back(label);
        chart.series[0].values.push_back(bad);
        chart.series[1].values.push_back(1 - bad - good);
        chart.series[2].values.push_back(good);
    }
    return {.title = "Over time",
            .charts = {chart},
            .table = table_of("from", periods),
            .folds_table = true};
}

Section levels_section(const Survey& survey, const LevelNames& names, List& list) {
    const Chart empty{.series = {{"as they ran", Tone::plain}, {"best possible", Tone::pale}}};
    Section section{
        .title = "By level",
        .explanation =
            "A job's level is that of the lowest switch above all its nodes. Lower is better.",
        .charts = {empty, empty},
        .table = {.header = {"level", "jobs", "best possible", "node-hours", "best possible"}},
        .folds_table = true};
    section.charts[0].title = "Share of jobs";
    section.charts[1].title = "Share of node-hours";
    const auto& all = survey.total.all;
    for (unsigned level = 1; const auto& [got, best] : survey.by_level) {
        const auto label = describe_level(level, names);
        for (auto& chart : section.charts) chart.labels.push_back(label);
        for (std::size_t at = 0; const auto& [jobs, node_hours] : {got, best}) {
            section.charts[0].series[at].values.push_back(static_cast<double>(jobs) /
                                                          static_cast<double>(all.jobs));
            section.charts[1].series[at++].values.push_back(node_hours / all.node_hours);
        }
        section.table.rows.push_back({label, number(got.jobs), number(best.jobs),
                                      amount(got.node_hours), amount(best.node_hours)});
        list.emplace_back(Fields{{"level", level++},
                                 {"jobs", got.jobs},
                                 {"best_jobs", best.jobs},
                                 {"node_hours", got.node_hours},
                                 {"best_node_hours", best.node_hours}});
    }
    return section;
}

Section worst_section(const Study& study, const Survey& survey, List& list) {
    const auto& workload = study.workload;
    const auto& history = workload.history();
    Section section{.title = "Worst cases",
                    .explanation = "By node-hours, times the levels by which the job lay too high.",
                    .table = {.header = {"job", "user", "partition", "started", "nodes", "leaves",
                                         "level", "best", "node-hours"},
                              .text_columns = 4}};
    for (const auto at : survey.worst) {
        const auto& job = workload.jobs()[at];
        const auto nodes = history.nodes_of(job);
        const auto footprint = workload.area_of(at).fabric->footprint(nodes).value_or(Footprint{});
        const auto best = workload.shape_of(at).best_level;
        section.table.rows.push_back({job.id, history.names[job.user], history.names[job.partition],
                                      time_text(job.start).substr(0, 10), number(job.node_count),
                                      number(footprint.leaves), number(footprint.level),
                                      number(best), amount(job.node_hours())});
        list.emplace_back(Fields{{"job", job.id},
                                 {"user", history.names[job.user]},
                                 {"partition", history.names[job.partition]},
                                 {"start", job.start},
                                 {"nodes", study.scene.hostlist_of(nodes)},
                                 {"node_count", job.node_count},
                                 {"leaves", footprint.leaves},
                                 {"level", footprint.level},
                                 {"best_level", best},
                                 {"node_hours", job.node_hours()}});
    }
    if (survey.worst.empty()) section.notes = {"None: every job ran on its best level."};
    return section;
}

void sum_up(const Locality& total, Page& page) {
    page.figures = {
        {percent(share_of_jobs(total, at_best)),
         "of jobs on several nodes ran on their best level"},
        {percent(share_of_hours(total, at_best)), "of their node-hours were on the best level"},
        {percent(share_of_jobs(total, needless)),
         "of these jobs crossed the top switch needlessly"},
        {amount(total.needless_top_crossings.node_hours), "node-hours ran across it needlessly"}};
    page.findings = {
        fmt::format("On their best level: {} of {} jobs ({}), with {} of the node-hours.",
                    number(total.at_best_level.jobs), number(total.all.jobs),
                    percent(share_of_jobs(total, at_best)),
                    percent(share_of_hours(total, at_best))),
        fmt::format("Across the top switch without need: {} ({}), with {} of the node-hours.",
                    number(total.needless_top_crossings.jobs),
                    percent(share_of_jobs(total, needless)),
                    percent(share_of_hours(total, needless)))};
}

Result<Status> report_on(const Call& call, const Study& study) {
    const auto survey = survey_of(study.workload);
    const auto records = records_of(study.workload);
    const auto partitions = partitions_of(survey);
    const auto sizes = sizes_of(survey);
    const auto periods = periods_of(survey);
    List levels;
    List worst;
    auto page = page_about(study, "How jobs lay in the network");
    if (survey.total.all.jobs == 0) {
        page.findings = {"No job ran on several nodes, so none used the switches."};
    } else {
        sum_up(survey.total, page);
        page.sections = {levels_section(survey, study.scene.cluster->policy.levels, levels),
                         time_section(periods), bars_section("By size", "size", sizes),
                         bars_section("By partition", "partition", partitions),
                         worst_section(study, survey, worst)};
    }
    std::ranges::move(records_sections(records), std::back_inserter(page.sections));
    auto fields = with_locality(Fields{}, survey.total);
    fields.insert(fields.end(), {{"levels", levels},
                                 {"partitions", list_of(partitions)},
                                 {"sizes", list_of(sizes)},
                                 {"periods", list_of(periods)},
                                 {"worst", worst},
                                 {"records", records_value(records)}});
    return publish(
        call, study, std::move(page), std::move(fields),
        {"The levels that jobs had are exact, if the tree was then as it is now.",
         "A best level is for as many nodes as the job had, with its CPUs and GPUs spread evenly. "
         "It ignores memory and features. A busy cluster cannot give every job its best level: "
         "'espalier replay' estimates what it can."});
}

Result<Status> run(const Call& call) {
    const auto window = check_study_options(call);
    if (!window) return wrong_call(window.error().message);
    return study_scene(call)
        .and_then([&](Scene scene) {
            return load_study(call, std::move(scene), *window, Purpose::report);
        })
        .and_then([&](const Study& study) { return report_on(call, study); });
}

}  // namespace

Command report_command() {
    return {
        .name = "report",
        .summary = "Show how past jobs lay in the tree, against the best possible",
        .examples = {{"report --since now-7days --html week.html", "From slurmdbd, on any cluster"},
                     {"report --from jobs.txt.gz --topology topology.conf",
                      "From the output of sacct -P, with no cluster"}},
        .options = study_options(),
        .run = run};
}

}  // namespace espalier::cli
