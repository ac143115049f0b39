// SPDX-License-Identifier: GPL-2.0-or-later
#include <fmt/format.h>

#include <random>

#include "schedule/history/calendar.hpp"
#include "schedule/history/node_size.hpp"
#include "schedule/history/queue_model.hpp"
#include "schedule/history/records.hpp"
#include "schedule/history/tightest_leaf.hpp"
#include "test_cluster.hpp"

// The cluster is ([n0 n1][n2 n3]), with 8 CPUs on each node.

namespace espalier::testing {
namespace {

using Ending = PastJob::Ending;

struct Ran {
    std::string nodes;  // a digit for each
    std::time_t queued, start, seconds;
    std::time_t limit = 0;
    std::uint32_t cpus = 0;
};

History history_of(const std::vector<Ran>& jobs) {
    History history;
    for (const auto& job : jobs) {
        std::vector<NodeRun> nodes;
        for (const char digit : job.nodes) nodes.push_back({static_cast<NodeId>(digit - '0'), 1});
        history.add({.id = std::to_string(history.jobs.size() + 1),
                     .queued = job.queued,
                     .start = job.start,
                     .end = job.start + job.seconds,
                     .limit = job.limit,
                     .cpus = job.cpus},
                    nodes);
    }
    merge_records(history.jobs);
    return history;
}

struct Past {
    TestCluster cluster = TestCluster();
    std::vector<Capacity> capacities = std::vector(4, Capacity{.cpus = 8});

    Workload of(History history) { return {*cluster, capacities, std::move(history)}; }
    Workload of(const std::vector<Ran>& jobs) { return of(history_of(jobs)); }
    Run queued(const std::vector<Ran>& jobs, std::string_view span) {
        return replay_through_queue(of(jobs), value_of(parse_span(span, {})), {});
    }
};

// At second 10, n1 and n3 are free, and the leaves are whole again at second 1000.
const std::vector<Ran> split_leaves{
    {"0", 0, 0, 1000}, {"1", 0, 0, 5}, {"2", 0, 0, 1000}, {"3", 0, 0, 5}, {"13", 10, 10, 100}};

}  // namespace

TEST_CASE("each job keeps one of its records", "[history]") {
    const auto record = [](const char* id, std::time_t queued, std::time_t start, Ending ending) {
        return PastJob{
            .id = id, .queued = queued, .start = start, .end = start + 10, .ending = ending};
    };
    std::vector jobs{
        record("1", 0, 1, Ending::for_good),
        record("1", 0, 1, Ending::for_good),
        record("2", 30, 40, Ending::for_good),
        record("2", 0, 2, Ending::requeued),
        record("2", 0, 2, Ending::requeued),
        record("3", 0, 3, Ending::resized),
        record("3", 13, 13, Ending::resized),
        record("3", 23, 23, Ending::for_good),
        record("5", 9, 5, Ending::for_good),
        record("5", 0, 5, Ending::resized),
        record("1", 900, 900, Ending::for_good),  // the number was used again
        record("4", 0, 4, Ending::for_good),
        record("4", 0, 14, Ending::for_good),  // --truncate
    };
    const auto merged = merge_records(jobs);
    std::string kept;
    for (const auto& job : jobs) kept += fmt::format("{}:{}-{} ", job.id, job.start, job.end);
    CHECK(kept == "1:1-11 3:3-13 4:4-24 5:5-15 2:40-50 1:900-910 ");
    CHECK(std::tie(merged.repeated, merged.requeued, merged.resized) == std::tuple(3U, 1U, 3U));
}

TEST_CASE("a survey counts jobs on several nodes against their best level", "[history]") {
    const auto survey = survey_of(Past{}.of({{"0", 0, 0, 3600},
                                             {"011", 0, 3600, 3600},
                                             {"12", 0, 7200, 1800},
                                             {"03", 0, 7200, 7200},
                                             {"012", 0, 18000, 3600}}));
    CHECK(survey.total.all.jobs == 4);
    CHECK(survey.total.at_best_level.jobs == 2);
    CHECK(survey.total.needless_top_crossings.node_hours == 5);
    CHECK(survey.by_level.at(0).best.jobs == 3);
    CHECK(survey.by_size.at(4).all.jobs == 1);
    CHECK(survey.by_period.at(2).needless_top_crossings.jobs == 2);
    CHECK(survey.worst == std::vector<std::size_t>{3, 2});
}

TEST_CASE("a crossing is needed where no leaf has what the job had", "[history]") {
    Past past;
    past.cluster.facts.inventory.partitions["apart"] = {NodeId{0}, NodeId{2}};
    past.cluster.facts.partitions["apart"] = {};
    auto history = history_of({{"02", 0, 0, 10, 0, 16}});
    const auto crossings = [&] {
        return survey_of(past.of(history)).total.needless_top_crossings.jobs;
    };
    REQUIRE(crossings() == 1);
    SECTION("CPUs") {
        past.capacities[1].cpus = past.capacities[3].cpus = 4;
    }
    SECTION("GPUs") {
        past.capacities[0].gpus = past.capacities[2].gpus = 1;
        history.jobs[0].gpus = 2;
    }
    SECTION("nodes of its partition") {
        history.names[0] = "apart";
    }
    CHECK(crossings() == 0);
}

TEST_CASE("a job on nodes of several sizes is replayed on any as large as its smallest",
          "[history]") {
    Past past;
    past.capacities = {{.cpus = 2}, {.cpus = 8}, {.cpus = 4}, {.cpus = 4}};
    const auto workload = past.of({{"12", 0, 0, 10, 0, 12}});
    CHECK(workload.shape_of(0).best_level == 2);
    CHECK(workload.shape_of(0).idle_level == 1);
    CHECK(workload.shape_of(0).need == Need{.nodes = 2, .is_whole = true, .cpus_per_node = 4});
}

TEST_CASE("the size of bare nodes follows from the jobs that shared them", "[history]") {
    CHECK_FALSE(node_size_in(history_of({{"0", 0, 0, 10, 0, 2}, {"01", 0, 10, 10, 0, 8}}), 4));
    CHECK(node_size_in(
              history_of({{"0", 0, 0, 10, 0, 2}, {"0", 0, 5, 10, 0, 3}, {"01", 0, 20, 1, 0, 8}}),
              4) == 5);
}

TEST_CASE("at the same times jobs are placed anew, and wait as they did", "[history]") {
    Past past;
    const auto workload = past.of({{"02", 0, 10, 90}, {"13", 0, 30, 70}});
    const auto run = replay_at_same_times(workload, {});
    CHECK(replay_as_recorded(workload).locality.needless_top_crossings.jobs == 2);
    CHECK(run.locality.at_best_level.jobs == 2);
    CHECK(run.waits.mean == 20);
    CHECK(run.waits.percentile_95 == 30);
    CHECK(run.utilization == 0.8);
}

TEST_CASE("at the same times, a job without room keeps its nodes or else waits", "[history]") {
    auto history = history_of({{"012", 0, 0, 100}, {"03", 10, 10, 10}});
    const auto overfull = replay_at_same_times(Past{}.of(history), {});
    CHECK(overfull.exceptions == 1);
    CHECK(overfull.waits.mean == 0);

    history.runs.clear();
    for (auto& job : history.jobs) job.run_count = 0;
    const auto delayed = replay_at_same_times(Past{}.of(history), {});
    CHECK(delayed.exceptions == 1);
    CHECK(delayed.waits.mean == 45);
}

TEST_CASE("jobs that shared nodes share them in the queue's model too", "[history]") {
    const auto waits = [](std::uint32_t cpus) {
        return Past{}
            .queued({{"0123", 0, 0, 100, 0, 16}, {"0123", 0, 0, 100, 0, cpus}}, "none")
            .waits.mean;
    };
    CHECK(waits(16) == 0);
    CHECK(waits(17) == 50);
}

TEST_CASE("backfill starts a job early only if its limit delays no earlier one", "[history]") {
    const auto total_wait = [](std::time_t limit) {
        const std::vector<Ran> jobs{
            {"012", 0, 0, 100}, {"0123", 1, 100, 100}, {"3", 2, 200, 10, limit}};
        return std::lround(Past{}.queued(jobs, "none").waits.mean * 3);
    };
    CHECK(total_wait(98) == 99);
    CHECK(total_wait(99) == 99 + 198);
}

TEST_CASE("a span buys locality with waiting, up to its limit", "[history]") {
    const auto [span, wait, crossings] =
        GENERATE(table<std::string, long, std::size_t>({{"none", 0, 1},
                                                        {"best@0", 0, 1},
                                                        {"best@1", 60, 1},
                                                        {"best@60", 990, 0},
                                                        {"leaf", 990, 0}}));
    CAPTURE(span);
    const auto run = Past{}.queued(split_leaves, span);
    CHECK(std::lround(run.waits.mean * 5) == wait);
    CHECK(run.locality.needless_top_crossings.jobs == crossings);
}

TEST_CASE("max_wait caps a replayed span, and one that cannot be met loses no job", "[history]") {
    CHECK(Past{TestCluster("placement: {max_wait: 2}")}.queued(split_leaves, "best").waits.mean ==
          24);
    const auto run = Past{}.queued({{"012", 0, 0, 10}}, "leaf");
    CHECK(run.exceptions == 1);
    CHECK(run.locality.all.jobs == 1);
}

TEST_CASE("the calendar finds the first start that trying each second finds", "[history]") {
    Past past;
    const auto workload = past.of({{"0", 0, 0, 1}, {"01", 0, 1, 1}, {"012", 0, 2, 1}});
    std::mt19937 random(1);
    for (int round = 0; round < 300; ++round) {
        Calendar calendar(workload);
        std::array<std::array<bool, 100>, 4> is_taken{};
        for (std::uint32_t node = 0; node < 4; ++node) {
            const std::array nodes{NodeId{node}};
            const std::time_t end = random() % 8;
            if (end > 0) calendar.start(nodes, {.is_whole = true}, 8, end);
            std::fill_n(is_taken.at(node).begin(), end, true);
            for (std::time_t from = end + random() % 9; from < 30; from += 3 + random() % 9) {
                calendar.book(nodes, from, 3);
                std::fill_n(is_taken.at(node).begin() + from, 3, true);
            }
        }
        const Calendar::Wanted wanted{.shape = workload.shape_of(round % 3),
                                      .limit = static_cast<std::time_t>(1 + random() % 6),
                                      .max_level = round % 6 == 1 ? 1 : unlimited};
        const auto fits = [&](std::time_t start) {
            std::array<unsigned, 2> free{};
            for (std::size_t node = 0; node < 4; ++node)
                free.at(node / 2) +=
                    std::count(&is_taken.at(node)[start], &is_taken.at(node)[start + wanted.limit],
                               true) == 0;
            return (wanted.max_level == 1 ? std::max(free[0], free[1]) : free[0] + free[1]) >=
                   wanted.shape.need.nodes;
        };
        std::time_t first = 0;
        while (!fits(first)) ++first;
        const auto slot = calendar.first_slot(wanted).value_or(Calendar::Slot{.start = -1});
        CAPTURE(round);
        REQUIRE(slot.start == first);
        REQUIRE(calendar.is_unbooked(slot.placement.nodes, first, wanted.limit));
    }
}

TEST_CASE("the shortcut to the tightest leaf changes none of the solver's choices", "[history]") {
    // Twelve leaves of four nodes with shuffled numbers, under three switches and a root.
    std::vector<SwitchSpec> switches(16);
    for (std::uint32_t node = 0; node < 48; ++node)
        switches[node * 7 % 12].nodes.push_back(NodeId{node});
    for (std::size_t at = 0; at < 15; ++at) switches[12 + at / 4].children.push_back(at);
    const auto fabric = Fabric::build(switches).value();
    std::mt19937 random(1);
    int shortened = 0;
    for (int round = 0; round < 2000; ++round) {
        const std::uint32_t count = 1 + random() % 5;
        const Request request{.min_nodes = count, .max_nodes = count, .exclusive = round % 2 == 0};
        std::vector<Candidate> all;
        for (std::uint32_t node = 0; node < 48; ++node) {
            if (random() % 4 == 0) continue;
            const auto rarely = [&] { return static_cast<std::uint32_t>(random() % 200 == 0); };
            const std::uint32_t free =
                request.exclusive || random() % 4 > 0 ? 8 - rarely() : 1 + random() % 2;
            all.push_back({.node = NodeId{node},
                           .cpus = request.exclusive ? free : 1,
                           .weight = 1 - rarely(),
                           .cores = free,
                           .free_cpus = free,
                           .idle = free > 2,
                           .idle_gpus = rarely()});
        }
        auto reordered = all;
        const auto few = on_tightest_leaf(reordered, fabric, request);
        shortened += few.size() < all.size() ? 1 : 0;
        CAPTURE(round);
        REQUIRE(place(fabric, few, request).value_or(Placement{}).nodes ==
                place(fabric, all, request).value_or(Placement{}).nodes);
    }
    CHECK(shortened > 500);
}

TEST_CASE("Espalier's records are summed by span, pool and user", "[history]") {
    auto history = history_of(
        {{"01", 0, 0, 3600, 0, 16}, {"12", 0, 1, 60}, {"0", 0, 2, 1800, 0, 1}, {"0", 0, 3, 1}});
    history.names = {"", "best@0:10", "fast"};
    history.jobs[0].noted = {.span = 1, .span_wait = 90, .was_killed = true};
    history.jobs[1].noted = {.span = 1};
    history.jobs[2].noted = {.pool = 2};
    const auto records = records_of(Past{}.of(history));
    CHECK(records.jobs == 3);
    CHECK(records.by_span.at("best@0:10").held_back == 1);
    CHECK(records.by_span.at("best@0:10").waits.mean == 45);
    CHECK(records.by_span.at("best@0:10").locality.at_best_level.jobs == 1);
    CHECK(records.by_pool.at("fast").cpu_hours == 0.5);
    CHECK(records.killed_by_user.at("").cpu_hours == 16);
}

}  // namespace espalier::testing
