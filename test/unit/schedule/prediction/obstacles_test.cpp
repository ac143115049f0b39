// SPDX-License-Identifier: GPL-2.0-or-later
#include "bench.hpp"
#include "schedule/prediction/blockers.hpp"
#include "schedule/prediction/concession.hpp"
#include "schedule/prediction/licences.hpp"

using namespace espalier;
using namespace espalier::testing;

namespace {

// "10 20 on n0", or "none".
std::string blockers_of(Bench& bench, const JobSpec& job, const TypedOptions& options = {}) {
    const auto found = find_blockers(*bench, bench.load(), bench.queued(job, options));
    if (!found) return "none";
    std::string text;
    for (const auto* each : found->jobs) text += each->id + " ";
    return text + "on " + bench.names_of(found->nodes);
}

}  // namespace

TEST_CASE("the jobs in the way are those whose end makes room soonest") {
    Bench bench;
    bench.occupy(0, {0}, 0, {}, 10);
    bench.occupy(0, {1}, 0, {}, 0);
    bench.occupy(1, {0}, 0, {}, 20);
    bench.occupy(2, {0}, 0, {}, 40);
    bench.occupy(3, {0}, 0, {}, 30);
    CHECK(blockers_of(bench, {.tasks = 1}) == "none");
    CHECK(blockers_of(bench, {.cpus_per_task = 8}) == "20 on n1");
    CHECK(blockers_of(bench, {.tasks = 2, .cpus_per_task = 8}) == "20 30 on n1 n3");
    CHECK(blockers_of(bench, {.tasks = 16}, {{"span", "leaf"}}) == "30 40 on n2 n3");
    CHECK(blockers_of(bench, {.cpus_per_task = 8, .required = {NodeId{0}}}) == "10 0 on n0");
    // One that the caller may not see.
    bench.load().nodes[1].used_cpus += 1;
    CHECK(blockers_of(bench, {.cpus_per_task = 8, .required = {NodeId{1}}}) == "none");
}

TEST_CASE("a job that holds nothing of what is lacking is not in the way") {
    Bench bench("pools: [{name: p, cores: 1, memory: 1000, partitions: [one]}]");
    bench.give_gres({"gpu:h100:2", "", "", ""});
    const auto pooled = (*bench).plan().divisions.at(0).shares.at(0).cores;
    const std::uint32_t first = pooled.at(0) < 4 ? 4 : 0;
    bench.occupy(0, pooled, 1000, 0, 10);
    bench.occupy(0, {first}, 5000, {}, 20);
    bench.occupy(0, {first + 1}, 1, {}, 30, "gpu:h100:1");
    const std::vector named{NodeId{0}};
    CHECK(blockers_of(bench, {.gres = {.per_node = "gpu:2"}}) == "30 on n0");
    CHECK(blockers_of(bench, {.memory_mb = 3000, .required = named}) == "20 on n0");
    CHECK(blockers_of(bench, {.exclusive = true, .required = named}) == "20 30 on n0");
    CHECK(blockers_of(bench, {.required = named, .partitions = {"one"}}) == "10 on n0");
}

TEST_CASE("a job is asked to give up no more options than it must") {
    Bench bench;
    const auto concession = [&](const JobSpec& job, const TypedOptions& options) {
        return concession_for_room(*bench, bench.load(), bench.queued(job, options));
    };
    const std::string yes(no_value);
    bench.occupy(0, {0, 1, 2, 3, 4, 5, 6, 7});
    bench.occupy(2, {0});
    CHECK(concession({.tasks = 16}, {{"span", "leaf"}}) == "--span=2 (or --span=none)");
    CHECK(concession({}, {{"among", "n0"}, {"whole-nodes", yes}, {"span", "leaf"}}) ==
          "--drop among");
    CHECK(concession({.tasks = 17}, {{"among", "n1|n2|n3"}, {"whole-nodes", yes}}) ==
          "--drop whole-nodes");
    CHECK(concession({.tasks = 17}, {{"among", "n0|n1|n2"}, {"whole-nodes", yes}}) ==
          "--drop among,whole-nodes");
    CHECK(concession({.tasks = 16}, {{"among", "n0|n1"}, {"span", "leaf"}}) ==
          "--drop among --span=none");
    CHECK(concession({.tasks = 24}, {{"whole-nodes", yes}}).empty());
}

TEST_CASE("licences are counted") {
    Bench bench;
    bench.facts.slurm.licences = {{"a", 3}, {"b", 1}};
    check_says(bench.place({.licences = "a:4"}), "4 of licence a, but the cluster has 3");
    bench.load().licences["a"].used = 2;
    CHECK(lacking_licences(bench.load(), {.licences = "a,b"}).empty());
    CHECK(lacking_licences(bench.load(), {.licences = "a:2,b"}).size() == 1);
    CHECK(lacking_licences(bench.load(), {.licences = "a:2|b"}).empty());
}

TEST_CASE("a limit is named with its figures, and a QOS's replaces an association's") {
    const auto limits = limits_in_force({{.owner = "QOS q",
                                          .name = "GrpTRES",
                                          .resource = "cpu",
                                          .value = 8,
                                          .used = 6,
                                          .key = "GrpTRES"},
                                         {.owner = "account a",
                                          .name = "GrpTRES",
                                          .resource = "cpu",
                                          .value = 1,
                                          .key = "GrpTRES",
                                          .rank = 1},
                                         {.owner = "account a",
                                          .name = "GrpTRES",
                                          .resource = "node",
                                          .value = 2,
                                          .used = 2,
                                          .key = "GrpTRES",
                                          .rank = 1}});
    CHECK(find_breaches(limits, {{"cpu", {2, 2}}}).empty());
    CHECK_FALSE(find_breaches(limits, {{"cpu", {2, 4}}}).at(0).is_certain);
    const auto breaches = find_breaches(limits, {{"cpu", {3, 3}}, {"node", {1, 1}}});
    REQUIRE(breaches.size() == 2);
    CHECK(breaches[0].text == "QOS q has GrpTRES cpu=8, with 6 in use, and the job needs 3");
    CHECK(breaches[0].is_certain);
    CHECK_FALSE(breaches[1].is_certain);  // the job may get a node that is counted already
    CHECK(most_nodes_under(limits) == 2);
}

TEST_CASE("each kind of limit counts the job in its own way") {
    using enum UsageLimit::Kind;
    const Usage job{{"cpu", {8, 8}}, {"node", {2, 2}}, {"minutes", {10, 10}}};
    const auto told = [&](UsageLimit::Kind kind, std::uint64_t value, std::uint64_t used = 0) {
        const std::vector<UsageLimit> limit{{.owner = "QOS q",
                                             .name = "L",
                                             .kind = kind,
                                             .resource = "cpu",
                                             .value = value,
                                             .used = used}};
        const auto breaches = find_breaches(limit, job);
        return breaches.empty() ? "" : breaches[0].text;
    };
    CHECK(told(per_job, 8).empty());
    CHECK(told(per_node, 4).empty());
    CHECK(told(least, 8).empty());
    CHECK(told(time_per_job, 80).empty());
    CHECK(told(time_in_all, 90, 10).empty());
    CHECK(told(time_spent, 90, 89).empty());
    check_says(told(per_job, 7), "cpu=7, and the job needs 8");
    check_says(told(per_node, 3), "cpu=3, and the job needs 4");
    check_says(told(least, 9), "cpu=9, and the job has only 8");
    check_says(told(time_per_job, 79), "cpu=79, and the job needs 80");
    check_says(told(time_in_all, 90, 11), "with 11 in use, and the job needs 80");
    check_says(told(time_spent, 90, 90), "with 90 spent");
}
