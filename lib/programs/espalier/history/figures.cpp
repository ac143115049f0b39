// SPDX-License-Identifier: GPL-2.0-or-later
#include "programs/espalier/history/figures.hpp"

#include <fmt/format.h>

#include <cmath>

#include "programs/espalier/markup.hpp"
#include "programs/espalier/terminal.hpp"

namespace espalier::cli {

std::string number(std::size_t count) {
    auto text = std::to_string(count);
    for (auto at = std::ssize(text) - 3; at > 0; at -= 3) text.insert(at, ",");
    return text;
}

std::string amount(double hours) {
    return hours < 100 ? fmt::format("{:.1f}", hours) : number(std::llround(hours));
}

std::string percent(double share) {
    return std::isnan(share) ? "-" : fmt::format("{:.1f} %", share * 100);
}

std::string duration(double seconds) {
    if (seconds < 120) return fmt::format("{:.0f} s", seconds);
    return seconds < 7200 ? fmt::format("{:.1f} min", seconds / 60) : amount(seconds / 3600) + " h";
}

double share_of_jobs(const Locality& locality, Locality::Amount Locality::*part) {
    if (locality.all.jobs == 0) return std::nan("");
    return static_cast<double>((locality.*part).jobs) / static_cast<double>(locality.all.jobs);
}

double share_of_hours(const Locality& locality, Locality::Amount Locality::*part) {
    const auto all = locality.all.node_hours;
    return all > 0 ? (locality.*part).node_hours / all : std::nan("");
}

Fields with_locality(Fields fields, const Locality& locality) {
    const auto& [all, at_best_level, needless] = locality;
    fields.insert(fields.end(), {{"jobs", all.jobs},
                                 {"at_best_level", at_best_level.jobs},
                                 {"needless_top_crossings", needless.jobs},
                                 {"node_hours", all.node_hours},
                                 {"node_hours_at_best_level", at_best_level.node_hours},
                                 {"node_hours_in_needless_top_crossings", needless.node_hours}});
    return fields;
}

Table::Row with_locality(Table::Row row, const Locality& locality) {
    row.insert(row.end(), {number(locality.all.jobs),
                           percent(share_of_jobs(locality, &Locality::at_best_level)),
                           percent(share_of_jobs(locality, &Locality::needless_top_crossings)),
                           amount(locality.all.node_hours),
                           percent(share_of_hours(locality, &Locality::at_best_level)),
                           percent(share_of_hours(locality, &Locality::needless_top_crossings))});
    return row;
}

Table::Row with_locality_header(Table::Row header) {
    header.insert(header.end(), {"jobs", "at best level", "needless top", "node-hours",
                                 "at best level", "needless top"});
    return header;
}

Page page_about(const Study& study, std::string title) {
    const auto jobs = study.workload.jobs();
    const auto& nodes = study.workload.areas().front().nodes;
    const auto first = jobs.front().start;
    const auto last = jobs.back().start;
    // A trace need not say when it began.
    constexpr std::time_t ten_years = std::time_t{3650} * 24 * 3600;
    const auto period = first > ten_years
                            ? fmt::format("from {} to {}", time_text(first).substr(0, 10),
                                          time_text(last).substr(0, 10))
                            : "within " + duration(static_cast<double>(last - first));
    return {
        .title = std::move(title),
        .scope = fmt::format(
            "{} jobs started {}, {} of them on several nodes. The tree has {} nodes and {} levels.",
            number(jobs.size()), period,
            number(std::ranges::count_if(jobs, [](auto& job) { return job.node_count > 1; })),
            number(nodes.count_shared(nodes)), study.scene.cluster->deepest_fabric({}).depth()),
        .background =
            "The nodes of a job talk through a tree of switches. The higher they have to go, the "
            "more links they share with other jobs. A job's best level is the lowest that could "
            "hold it if its partition were empty. A job that crosses the top switch, though a "
            "lower "
            "level could hold it, does so needlessly."};
}

Result<Status> publish(const Call& call, const Study& study, Page page, Fields fields,
                       std::vector<std::string> assumptions) {
    assumptions.insert(assumptions.end(), study.assumptions.begin(), study.assumptions.end());
    Fields counts;
    Section left_out{.title = "Rows left out"};
    for (const auto& omission : study.left_out) {
        counts.push_back({omission.key, omission.count});
        if (omission.count == 0) continue;
        left_out.notes.push_back(describe({omission}));
        // A script that reads only the figures should not miss this.
        if (omission.key == "unreadable" && call.json())
            complain("left out " + left_out.notes.back());
    }
    fields.insert(fields.end(), {{"all_jobs", study.workload.jobs().size()},
                                 {"left_out", counts},
                                 {"assumptions", assumptions}});
    page.sections.push_back({.title = "What is assumed", .notes = std::move(assumptions)});
    if (!left_out.notes.empty()) page.sections.push_back(std::move(left_out));

    const auto path = call.value("html");
    if (path) {
        if (const auto written = write_markup(*path, as_html(page)); !written)
            return tl::unexpected(written.error());
    }
    if (call.json()) {
        print_json(fields);
    } else if (path != "-") {
        fmt::print("{}", as_text(page));
    }
    return Status::ok;
}

}  // namespace espalier::cli
