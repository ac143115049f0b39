// SPDX-License-Identifier: GPL-2.0-or-later
#include <fmt/format.h>

#include <atomic>
#include <cmath>
#include <future>
#include <numeric>

#include "programs/espalier/history/commands.hpp"
#include "programs/espalier/history/figures.hpp"
#include "programs/espalier/history/progress_bar.hpp"
#include "programs/espalier/terminal.hpp"
#include "schedule/confinement.hpp"
#include "schedule/history/queue_model.hpp"

namespace espalier::cli {
namespace {

using Tone = Chart::Tone;

constexpr auto at_best = &Locality::at_best_level;
constexpr auto needless = &Locality::needless_top_crossings;

struct NamedSpan {
    std::string name;  // as typed
    Span span;
};

struct NamedRun {
    std::string name;
    std::string label;  // in charts
    Run run;
    bool is_exact = false;
};

struct Runs {
    std::optional<NamedRun> recorded;
    NamedRun same_times;
    std::vector<NamedRun> queued;  // that without a span first

    std::vector<NamedRun> all() const {
        auto runs = queued;
        runs.insert(runs.begin(), same_times);
        if (recorded) runs.insert(runs.begin(), *recorded);
        return runs;
    }
};

Result<std::vector<NamedSpan>> spans_in(const Call& call, const Cluster& cluster) {
    std::vector<NamedSpan> spans{{"none", Span{}}};
    if (!call.has("span")) return spans;
    for (const auto& text : call.repeats.at("span")) {
        const auto span = parse_span(text, cluster.policy.levels);
        if (!span) return failure("--span: " + span.error().message);
        const auto checked =
            check_span_level(*span, cluster.deepest_fabric({}), cluster.policy.levels);
        if (!checked) return tl::unexpected(checked.error());
        if (std::ranges::find(spans, text, &NamedSpan::name) == spans.end())
            spans.push_back({text, *span});
    }
    return spans;
}

// The runs share nothing that changes, so each has a thread.
Runs replay(const Workload& workload, const std::vector<NamedSpan>& spans) {
    std::vector<std::atomic<std::size_t>> done(spans.size() + 1);
    const auto progress_of = [&](std::size_t run) -> Progress {
        return [&done, run](std::size_t jobs) { done[run] = jobs; };
    };
    std::vector<std::future<Run>> results;
    results.push_back(
        std::async(std::launch::async, replay_at_same_times, std::cref(workload), progress_of(0)));
    for (const auto& each : spans) {
        results.push_back(std::async(std::launch::async, replay_through_queue, std::cref(workload),
                                     each.span, progress_of(results.size())));
    }
    ProgressBar bar("Replaying", workload.jobs().size() * results.size());
    for (const auto& result : results) {
        while (result.wait_for(std::chrono::milliseconds(100)) != std::future_status::ready)
            bar.show(std::accumulate(done.begin(), done.end(), std::size_t{0}));
    }

    Runs runs;
    if (workload.has_nodes())
        runs.recorded = {"recorded", "as recorded", replay_as_recorded(workload), true};
    runs.same_times = {"same-times", "Espalier, same times", results.front().get()};
    for (const auto& [name, span] : spans) {
        runs.queued.push_back({name, name == "none" ? "queue, no span" : "queue, " + name,
                               results[runs.queued.size() + 1].get()});
    }
    return runs;
}

std::string crossings(const NamedRun& of) {
    return percent(share_of_jobs(of.run.locality, needless));
}

std::string extra_wait(const NamedRun& of, const NamedRun& baseline) {
    const auto extra = of.run.waits.mean - baseline.run.waits.mean;
    return fmt::format("{} {}", duration(std::abs(extra)), extra < 0 ? "less" : "more");
}

void sum_up(const Runs& runs, Page& page) {
    if (runs.same_times.run.locality.all.jobs == 0) {
        page.findings = {"No job ran on several nodes, so none used the switches."};
        return;
    }
    const auto& baseline = runs.queued.front();
    if (runs.recorded) {
        page.figures.push_back({crossings(*runs.recorded),
                                "of jobs on several nodes crossed the top switch needlessly"});
        page.findings.push_back(fmt::format(
            "At the same start times, Espalier takes needless top crossings from {} to {} of jobs.",
            crossings(*runs.recorded), crossings(runs.same_times)));
    } else {
        page.findings.push_back(fmt::format(
            "With Espalier and the same start times, {} of the jobs on several nodes would have "
            "crossed the top switch needlessly.",
            crossings(runs.same_times)));
    }
    page.figures.push_back(
        {crossings(runs.same_times),
         runs.recorded ? "would have with Espalier, starting when they did"
                       : "of jobs on several nodes would cross the top switch needlessly"});
    for (const auto& each : std::span(runs.queued).subspan(1)) {
        page.figures.push_back(
            {crossings(baseline) + " to " + crossings(each),
             fmt::format("in a model of the queue, by the span {}, for {} mean wait", each.name,
                         extra_wait(each, baseline))});
        page.findings.push_back(fmt::format(
            "In a model of the queue, the span {} takes them from {} to {}, for {} mean wait.",
            each.name, crossings(baseline), crossings(each), extra_wait(each, baseline)));
    }
}

Section locality_section(const std::vector<NamedRun>& runs) {
    Section section{
        .title = "Where jobs lie",
        .explanation =
            "At the same times, Espalier only chooses other nodes, and no job waits longer. In "
            "the model of the queue, jobs may also wait for a better place: with the span "
            "best@10, up to 10 minutes for their best level.",
        .table = {.header = with_locality_header({"run"})},
        .folds_table = true};
    for (const auto& [title, part, tone] :
         {std::tuple("Needless top crossings (less is better)", needless, Tone::bad),
          {"At best level (more is better)", at_best, Tone::good}}) {
        Chart chart{.title = title, .series = {{"of jobs", tone}, {"of node-hours", Tone::pale}}};
        for (const auto& each : runs) {
            chart.labels.push_back(each.label);
            chart.series[0].values.push_back(share_of_jobs(each.run.locality, part));
            chart.series[1].values.push_back(share_of_hours(each.run.locality, part));
        }
        section.charts.push_back(std::move(chart));
    }
    for (const auto& each : runs)
        section.table.rows.push_back(with_locality({each.name}, each.run.locality));
    return section;
}

Section waits_section(const Runs& runs) {
    Section section{
        .title = "What it costs in waiting",
        .explanation =
            "Compare a span with \"none\", not with the recorded waits: the model knows "
            "neither the site's priorities nor its limits.",
        .charts = {{.title = "Mean wait",
                    .unit = Chart::Unit::seconds,
                    .series = {{"", Tone::plain}}},
                   {.title = "95th percentile of the wait",
                    .unit = Chart::Unit::seconds,
                    .series = {{"", Tone::plain}}}},
        .table = {.header = {"run", "figures", "needless top", "mean wait", "95th percentile",
                             "utilization"},
                  .text_columns = 2}};
    for (const auto& [name, label, run, is_exact] : runs.queued) {
        for (auto& chart : section.charts) chart.labels.push_back(label);
        section.charts[0].series[0].values.push_back(run.waits.mean);
        section.charts[1].series[0].values.push_back(static_cast<double>(run.waits.percentile_95));
    }
    if (runs.queued.size() < 2) {
        section.charts.clear();
        section.notes = {
            "To see what waiting for a better place buys, add --span best@10 --span best@60."};
    }
    for (const auto& each : runs.all()) {
        section.table.rows.push_back({each.name, each.is_exact ? "exact" : "estimated",
                                      crossings(each), duration(each.run.waits.mean),
                                      duration(static_cast<double>(each.run.waits.percentile_95)),
                                      percent(each.run.utilization)});
    }
    return section;
}

std::vector<std::string> assumptions_of(const Workload& workload, const Runs& runs) {
    std::vector<std::string> lines{
        "Only \"recorded\" is exact. \"same-times\" has Espalier's real choices, but for requests "
        "that are inferred. The runs through the queue are estimates; compare them with \"none\".",
        "Each job runs as long as it did: what it gains from a better place is not counted.",
        "A job asks for as many nodes as it had. If it had all their CPUs, it takes whole ones, no "
        "smaller than its smallest; else an even "
        "share of its CPUs and GPUs on each. Memory, features and pools are ignored.",
        fmt::format(
            "Jobs queue by their partition's tier, then in order of arrival. There is no fair "
            "share, limit, reservation, preemption or downtime. Backfill plans for the first "
            "{} jobs that wait.",
            BackfillEffort::for_cluster(workload.capacities().size()).jobs_planned)};
    const auto count = [&](std::size_t jobs, std::string_view what) {
        if (jobs > 0) lines.push_back(fmt::format("{}: {}.", what, number(jobs)));
    };
    count(std::ranges::count(workload.jobs(), 0, &PastJob::limit),
          "Jobs with no time limit, whose true length backfill is therefore told");
    count(runs.same_times.run.exceptions,
          workload.has_nodes()
              ? "Jobs that find no room in \"same-times\", and keep their recorded nodes"
              : "Jobs that find no room at their time in \"same-times\", and start later");
    for (const auto& each : runs.queued) {
        count(each.run.exceptions,
              fmt::format(
                  "Jobs too large for \"{}\", which a controller would refuse, and which here "
                  "wait for their best level",
                  each.name));
    }
    return lines;
}

Result<Status> report_on(const Call& call, const Study& study, const Runs& runs) {
    auto page = page_about(study, "What Espalier would have changed");
    sum_up(runs, page);
    page.sections = {locality_section(runs.all()), waits_section(runs)};
    List list;
    for (const auto& [name, label, run, is_exact] : runs.all()) {
        auto fields = with_locality({{"name", name}, {"exact", is_exact}}, run.locality);
        fields.insert(fields.end(), {{"mean_wait_s", run.waits.mean},
                                     {"p95_wait_s", run.waits.percentile_95},
                                     {"utilization", run.utilization},
                                     {"exceptions", run.exceptions}});
        list.emplace_back(std::move(fields));
    }
    auto fields = with_locality(Fields{}, runs.all().front().run.locality);
    fields.push_back({"runs", list});
    return publish(call, study, std::move(page), std::move(fields),
                   assumptions_of(study.workload, runs));
}

Result<Status> run(const Call& call) {
    const auto window = check_study_options(call);
    if (!window) return wrong_call(window.error().message);
    auto scene = study_scene(call);
    if (!scene) return tl::unexpected(scene.error());
    const auto spans = spans_in(call, *scene->cluster);
    if (!spans) return wrong_call(spans.error().message);
    return load_study(call, std::move(*scene), *window, Purpose::replay)
        .and_then([&](const Study& study) {
            return report_on(call, study, replay(study.workload, *spans));
        });
}

}  // namespace

Command replay_command() {
    auto options = study_options();
    options.insert(
        options.begin(),
        {"span", "SPAN", "Also queue all jobs with this span; may be given several times"});
    return {
        .name = "replay",
        .summary = "Show what Espalier would have done with past jobs, and at what cost in waiting",
        .examples = {{"replay --span best@10 --span best@60 --html month.html",
                      "The last 30 days from slurmdbd, on any cluster"},
                     {"replay --from trace.swf --cores 2 --topology topology.conf",
                      "A trace in the Standard Workload Format, with no cluster"}},
        .options = options,
        .run = run};
}

}  // namespace espalier::cli
