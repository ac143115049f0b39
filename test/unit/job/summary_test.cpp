// SPDX-License-Identifier: GPL-2.0-or-later
#include "job/summary.hpp"

#include "checks.hpp"

using namespace espalier;
using namespace espalier::testing;
using namespace std::chrono_literals;

namespace {

const std::string live =
    "espalier: level 2 (pod L), 2 leaves, 2 nodes, pool fast; --span=pod@10:00 --among=n1|gpu* "
    "--exclusive --mem-report\n"
    "espalier: waited span=95s\n"
    "12/01/26 10:00:00 burst_buffer/lua: setup: it's broken; peak n9=1M/1M\n"
    "espalier: oom node=n2 step=0 hit=job limit=200M peak=200M ended=job\n"
    "espalier: peak n1=12M/200M n2=200M/200M\n"
    "espalier: need n1=9M";

const std::string stored =
    "espalier: level 2 (pod L), 2 leaves, 2 nodes, pool fast; --span=pod@10:00 --among=n1+gpu* "
    "--exclusive --mem-report; waited span=95s; oom node=n2 step=0 hit=job limit=200M peak=200M "
    "ended=job; peak n1=12M/200M n2=200M/200M; need n1=9M";

JobSummary summary_of(std::string_view text) {
    const auto summary = read_summary(text);
    REQUIRE(summary);
    return summary.value_or(JobSummary{});
}

}  // namespace

TEST_CASE("a comment is stored as one line that says the same", "[summary]") {
    CHECK(write_summary(summary_of(live)) == stored);
    const auto summary = summary_of(stored);
    CHECK(summary == summary_of(live));
    CHECK(summary.level() == 2U);
    CHECK(summary.pool() == "fast");
    CHECK(summary.span_wait == 95s);
    CHECK(summary.comment.exclusive);
    CHECK(summary.comment.options == TypedOptions{{"span", "pod@10:00"},
                                                  {"among", "n1|gpu*"},
                                                  {"mem-report", std::string(no_value)}});
    CHECK(summary.memory ==
          MemoryFacts{.kills = {{"n2", "0", OomFact::Hit::job, 200, 200, OnOom::job}},
                      .peaks = {{"n1", 12, 200, 9}, {"n2", 200, 200}}});
}

TEST_CASE("any part of a summary may be missing", "[summary]") {
    struct Row {
        const char* text;
        const char* state;
        std::optional<unsigned> level;
        const char* pool;
    };
    const auto row = GENERATE(values<Row>({
        {"espalier: level 1 (leaf A), 1 leaf, 1 node", "level 1 (leaf A), 1 leaf, 1 node", 1, ""},
        {"espalier: 4 nodes, pool a; --core-pool=a", "4 nodes, pool a", {}, "a"},
        {"espalier: peak n1=12M/200M", "", {}, ""},
        {"espalier: waiting for level 1; --span=1; waited span=3s", "waiting for level 1", {}, ""},
        {"espalier: waiting for a change: no, pool a", "waiting for a change: no, pool a", {}, ""},
    }));
    const auto summary = summary_of(row.text);
    CHECK(summary.comment.state == row.state);
    CHECK(summary.level() == row.level);
    CHECK(summary.pool() == row.pool);
    CHECK(write_summary(summary) == row.text);
}

TEST_CASE("another's text is no summary, and what a later release adds is passed over",
          "[summary]") {
    CHECK_FALSE(read_summary(""));
    CHECK_FALSE(read_summary("broken\nespalier: 1 node"));
    CHECK(write_summary({}).empty());
    CHECK(summary_of(stored + "; lent cpus=4") == summary_of(stored));
}

TEST_CASE("a summary is safe for sacct and SQL, and of bounded length", "[summary]") {
    CHECK(write_summary({.comment = {.state = "a|b'c\\d\te;f\xff"}}) == "espalier: a+b\"c/d?e,f?");
    JobSummary large{.comment = {.state = "256 nodes"}};
    for (std::uint64_t at = 0; at < max_peak_facts; ++at)
        large.memory.peaks.push_back({repeated("n", 200) + std::to_string(at), at, 500, at});
    const auto text = write_summary(large);
    CHECK(text.size() <= max_summary_length);
    const auto kept = summary_of(text).memory.peaks;
    REQUIRE(kept.size() > 20);
    CHECK(kept == std::vector(large.memory.peaks.end() - kept.size(), large.memory.peaks.end()));
}

TEST_CASE("a run's wait has a line of its own, in place of an earlier run's", "[summary]") {
    const auto first = with_span_wait("espalier: 1 node; --span=leaf\nother", 5s);
    CHECK(first == "espalier: 1 node; --span=leaf\nespalier: waited span=5s\nother");
    CHECK(summary_of(with_span_wait(first, 7s)).span_wait == 7s);
    CHECK(with_span_wait(first, 0s) == "espalier: 1 node; --span=leaf\nother");
    CHECK(with_span_wait("other", 5s) == "other");
}

TEST_CASE("a job that ends in the queue keeps nothing of its earlier run", "[summary]") {
    const auto cancelled = [](const char* comment) {
        return write_summary(never_started(summary_of(comment), 7s));
    };
    CHECK(cancelled("espalier: waiting for level 1; --span=1\nespalier: peak n1=1M/2M") ==
          "espalier: waiting for level 1; --span=1; waited span=7s");
    CHECK(cancelled("espalier: 1 node; --among=n1\nespalier: waited span=9s") ==
          "espalier: queued; --among=n1; waited span=7s");
    CHECK(write_summary(never_started(summary_of("espalier: 1 node"), 0s)).empty());
}

TEST_CASE("the wait for a span ends when it lapses", "[summary]") {
    const Span hard{Span::Kind::level, 1, {}};
    CHECK(span_wait_until(1000, hard, 100) == 900s);
    CHECK(span_wait_until(1000, {Span::Kind::level, 1, 60s}, 100) == 60s);
    CHECK(span_wait_until(1000, hard, {}) == 0s);
    CHECK(span_wait_until(1000, hard, 2000) == 0s);
}

TEST_CASE("a comment tells whether only a span or a slice holds its job back", "[summary]") {
    const auto held = waiting_state({.level = 1, .level_now = 2, .until = 1000}, {});
    CHECK(sole_holdup({held, {{"span", "leaf"}}}) == Holdup::span);
    CHECK(sole_holdup({held, {{"slice", "4"}}}) == Holdup::slice);
    CHECK(sole_holdup({held, {{"slice", "4"}, {"span", "none"}}}) == Holdup::slice);
    const TypedOptions both{{"slice", "4"}, {"span", "best"}};
    const Waiting for_slices{.level = 1, .level_now = 2, .until = {}, .slices = {{4, 1}}};
    CHECK(sole_holdup({held, both}) == Holdup::span);
    CHECK(sole_holdup({waiting_state(for_slices, {}), both}) == Holdup::slice);
    const auto behind_others = waiting_state({.level = 1, .level_now = {}, .until = 1000}, {});
    CHECK_FALSE(sole_holdup({behind_others, {{"span", "leaf"}}}));
    CHECK_FALSE(sole_holdup({std::string(lapsed_state), {{"span", "leaf@1"}}}));
}
