// SPDX-License-Identifier: GPL-2.0-or-later
#include "bench.hpp"

using namespace espalier;
using namespace espalier::testing;

namespace {

constexpr const char* yielding_pool =
    "pools: [{name: p, cores: 1, partitions: [one], exclusive_jobs: yield}]\n"
    "exclusive: [{partitions: [two], when: multi-node}]\n";

}  // namespace

TEST_CASE("a job that a rule gives whole nodes gets the cores that a pool yields") {
    Bench bench(yielding_pool);
    CHECK(bench.place({.tasks = 16}) == "n0 n1");
    CHECK(bench.place({.tasks = 32}) == "n0 n1 n2 n3");
    check_says(bench.place({.tasks = 32, .partitions = {"three"}}),
               "beside pool p it can have at most 28 CPUs");
    bench.occupy(2, {0, 1, 2});
    CHECK(bench.place({.tasks = 4}) == "n2");
    check_says(bench.place({.tasks = 32}), "32 CPUs do not fit on what is free now");
}

TEST_CASE("outside mode active, neither pools nor options count, and Slurm chooses") {
    Bench bench(yielding_pool + std::string(GENERATE("mode: off", "mode: observe")));
    CHECK(bench.place({.tasks = 32, .partitions = {"three"}}, {{"span", "leaf"}}) == "n0 n1 n2 n3");
    CHECK(value_of(bench.last).is_slurms_choice);
}

TEST_CASE("each side of a pool is charged only for its own jobs") {
    Bench bench("pools: [{name: p, cores: 1, memory: 1000, partitions: [one]}]");
    const auto pooled = (*bench).plan().divisions.at(0).shares.at(0).cores;
    bench.occupy(0, pooled, 1000, 0);
    CHECK(bench.place({.cpus_per_task = 7, .memory_mb = 7000, .required = {NodeId{0}}}) == "n0");
    check_says(bench.place({.required = {NodeId{0}}, .partitions = {"one"}}),
               "n0, which the job names");
    // A job that is not known may be on either side.
    bench.load().nodes[1].used_cpus = 1;
    check_says(bench.place({.required = {NodeId{1}}, .partitions = {"one"}}),
               "n1, which the job names");
    check_says(bench.place({.cpus_per_task = 7, .required = {NodeId{1}}}),
               "n1, which the job names");
}

TEST_CASE("GPUs count by their type, with their CPUs and memory") {
    Bench bench;
    bench.give_gres(
        {"gpu:h100:4", "gpu:a100:1,gpu:v100:3", "gpu:a100:4", "gpu:h100:4,nic:no_consume:1"});
    CHECK(bench.place({.gres = {.per_job = "gpu:16"}}) == "n0 n1 n2 n3");
    CHECK(bench.place({.gres = {.per_node = "gpu:a100:2"}}) == "n2");
    check_says(bench.place({.gres = {.per_node = "gpu:v100:4"}}),
               "has what it needs of each (1 CPU, 1 MB, gpu:v100:4)");
    CHECK(bench.place({.gres = {.per_job = "gpu:h100:4"}, .cpus_per_gpu = 4}) == "n0 n3");
    CHECK(bench.place({.gres = {.per_job = "gpu:h100:4"}, .memory_mb_per_gpu = 3000}) == "n0 n3");
    bench.load().nodes[0].used_gres = read_gres("gpu:h100:4(IDX:0-3)");
    bench.load().nodes[3].used_gres = read_gres("gpu:h100:1(IDX:2),nic:1");
    check_says(bench.place({.gres = {.per_node = "gpu:h100:4"}}), "has free what it needs of each");
    CHECK(bench.place({.gres = {.per_node = "gpu:h100:3,nic"}}) == "n3");
}

TEST_CASE("what Slurm may decide either way is a doubt") {
    Bench bench;
    bench.give_gres({"gpu:4", "gpu:4", "", ""});
    CHECK(bench.place({.tasks = 8, .gres = {.per_job = "gpu:1"}}) == "n0");
    CHECK(bench.last->doubt.empty());
    CHECK(bench.place({.tasks = 12, .gres = {.per_job = "gpu:1"}}) == "n0 n1");
    check_says(bench.last->doubt, "fewer GPUs than the nodes");
    bench.place({.tasks = 7, .gres = {.per_job = "gpu:2"}, .cpus_per_gpu = 3});
    check_says(value_of(bench.last).doubt, "more tasks than the CPUs for its GPUs");

    Bench limited;
    limited.facts.partitions["two"].limits.min_nodes = 2;
    limited.facts.partitions["three"].limits.max_cpus_per_node = 6;
    limited.facts.partitions["three"].allocates_sockets = true;
    CHECK(limited.place({.tasks = 1}) == "n0 n1");
    check_says(limited.last->doubt, "MinNodes");
    CHECK(limited.place({.partitions = {"three"}}) == "n0");
    check_says(limited.last->doubt, "sockets");

    Bench mixed;
    mixed.facts.partitions["one"].is_exclusive = true;
    mixed.facts.partitions["three"].limits.max_memory = {.mb = 500, .per_cpu = true};
    mixed.place({.partitions = {"one", "two"}});
    check_says(value_of(mixed.last).doubt, "exclusive in all");
    mixed.place({.memory_mb = 2000, .partitions = {"two", "three"}});
    check_says(value_of(mixed.last).doubt, "MaxMemPerCPU");
    mixed.place({.memory_mb = 500, .partitions = {"two", "three"}});
    CHECK(value_of(mixed.last).doubt.empty());
}

TEST_CASE("MaxMemPerNode holds where the partition counts no memory") {
    Bench bench;
    bench.facts.partitions["two"].counts_memory = false;
    bench.facts.partitions["two"].limits.max_memory = {.mb = 4000};
    CHECK(bench.place({.memory_mb = 4000}) == "n0");
    check_says(bench.place({.memory_mb = 4001}), "MaxMemPerNode=4000");
}

TEST_CASE("a partition's limits are named, and its defaults apply") {
    Bench bench;
    auto& two = bench.facts.partitions["two"];
    two.limits = {
        .max_nodes = 1, .max_cpus_per_node = 6, .max_minutes = 60, .max_memory = {.mb = 4000}};
    auto& three = bench.facts.partitions["three"];
    three.limits = {.min_nodes = 2, .max_memory = {.mb = 500, .per_cpu = true}};
    bench.facts.partitions["one"].defaults.memory = {.mb = 2000, .per_cpu = true};
    check_says(bench.place(on_nodes(2)), "asks for 2 nodes, but partition two has MaxNodes=1");
    check_says(bench.place({.tasks = 7}), "7 CPUs on 1 node do not fit in partition two");
    check_says(bench.place({.cpus_per_task = 7}), "MaxCPUsPerNode=6");
    check_says(bench.place({.minutes = 61}),
               "asks for 1:01:00, but partition two has MaxTime=1:00:00");
    check_says(bench.place({.memory_mb = 4001}), "MaxMemPerNode=4000");
    check_says(bench.place({.all_memory = true}), "8000 MB on a node");
    CHECK(bench.place({.min_nodes = 2, .max_nodes = 2, .partitions = {"two", "one"}}) == "n0 n1");
    CHECK(bench.place({.tasks = 8, .partitions = {"one"}}) == "n0 n1");
    CHECK(bench.place({.tasks = 2, .partitions = {"three"}}) == "n0 n1");
    CHECK(bench.place({.tasks = 8, .memory_mb_per_cpu = 2000, .partitions = {"three"}}) ==
          "n0 n1 n2 n3");
    check_says(bench.place({.max_nodes = 1, .partitions = {"three"}}), "MinNodes=2");
    check_says(bench.place({.partitions = {"four"}}), "no partition 'four'");
}

TEST_CASE("a job keeps out of the reservations that its time limit reaches, and within its own") {
    Bench bench;
    bench.load().now = 1000;
    bench.load().reservations = {
        {.name = "now", .start = 0, .end = 9000, .cores = {{NodeId{0}, {}}, {NodeId{1}, {0, 1}}}},
        {.name = "later", .start = 4600, .end = 9000, .cores = {{NodeId{2}, {}}, {NodeId{3}, {}}}}};
    CHECK(bench.place({.tasks = 16, .minutes = 60}) == "n2 n3");
    CHECK(bench.place({.tasks = 6, .minutes = 61}) == "n1");
    check_says(bench.place({.tasks = 7, .minutes = 61}), "has 6 CPUs");
    CHECK(bench.place({.tasks = 10, .reservation = "now"}) == "n0 n1");
    check_says(bench.place({.tasks = 11, .reservation = "now"}), "has 10 CPUs");
    check_says(bench.place({.reservation = "later"}), "reservation later has not begun");
}

TEST_CASE("a span makes a job wait, and a higher tier comes first") {
    Bench bench;
    bench.facts.partitions["three"].priority_tier = 2;
    bench.occupy(0, {0});
    bench.occupy(2, {0});
    const JobSpec job{
        .min_nodes = 2, .max_nodes = 2, .exclusive = true, .partitions = {"two", "three"}};
    CHECK(bench.place(job) == "n1 n3");
    CHECK(value_of(bench.last).partition == "three");
    for (const auto* span : {"leaf", "best", "leaf@5"})
        check_says(bench.place(job, {{"span", span}}),
                   "do not fit on what is free now under one switch of level 1");
    CHECK(bench.place(job, {{"span", "leaf@0"}}) == "n1 n3");
}

TEST_CASE("what only Slurm can judge is a doubt") {
    Bench bench;
    CHECK(bench.place({}) == "n0");
    CHECK(value_of(bench.last).doubt.empty());
    CHECK(bench.place({.tasks = 24, .max_leaves = 1}) == "n0 n1 n2");
    check_says(value_of(bench.last).doubt, "--switches");
}

TEST_CASE("an exclusive job needs its CPUs for each GPU for all the GPUs that it gets") {
    Bench bench;
    bench.give_gres({"gpu:4", "gpu:2", "", ""});
    CHECK(bench.place({.exclusive = true, .gres = {.per_node = "gpu:1"}, .cpus_per_gpu = 3}) ==
          "n1");
    check_says(bench.place({.exclusive = true, .gres = {.per_node = "gpu:1"}, .cpus_per_gpu = 5}),
               "no node");
}

TEST_CASE("a job that may share its cores keeps other partitions off its node") {
    Bench bench;
    bench.load().nodes[0].used_cpus = 1;
    bench.load().attribute({.partition = "one",
                            .company = Company::shares_cores,
                            .bars_other_partitions = true,
                            .holdings = {{.node = NodeId{0}, .cores = {0}}}});
    CHECK(bench.place({.required = {NodeId{0}}, .partitions = {"one"}}) == "n0");
    check_says(bench.place({.required = {NodeId{0}}}), "n0, which the job names");
}

TEST_CASE("nodes that are only busy are not called too few") {
    Bench bench;
    bench.occupy(0, {0});
    check_says(bench.place({.tasks = 32}), "32 CPUs do not fit on what is free now");
    check_says(bench.place({.tasks = 33}), "33 CPUs do not fit in partition two");
}

TEST_CASE("nodes out of service, and those that a job would not have, are left out") {
    Bench bench;
    bench.load().nodes[0].in_service = false;
    bench.load().nodes[3].is_ready = false;
    CHECK(bench.place({.tasks = 16}) == "n1 n2");
    const auto job = bench.queued({.tasks = 16, .excluded = {NodeId{2}}});
    CHECK(bench.names_of(value_of(predict(*bench, bench.load(), job, if_idle)).nodes) == "n1 n3");
    CHECK(bench.names_of(value_of(predict(*bench, bench.load(), job, at_best)).nodes) == "n0 n1");
    CHECK(bench.names_of(suitable_nodes(*bench, bench.load(), job)) == "n0 n1 n3");
}

TEST_CASE("a job's usage has what it is sure to get, and what it may get") {
    Bench bench;
    bench.give_gres({"gpu:a100:2", "", "", ""});
    const auto usage = [&](const char* resource) {
        const auto amount = value_of(bench.last).usage.at(resource);
        return std::vector{amount.least, amount.most};
    };
    using Range = std::vector<std::uint64_t>;
    REQUIRE(
        bench.place(
            {.tasks = 3, .memory_mb_per_cpu = 100, .gres = {.per_node = "gpu:1"}, .minutes = 5}) ==
        "n0");
    CHECK(usage("cpu") == Range{3, 3});
    CHECK(usage("mem") == Range{300, 300});
    CHECK(usage("minutes") == Range{5, 5});
    CHECK(usage("gres/gpu") == Range{1, 1});
    CHECK(usage("gres/gpu:a100") == Range{0, 1});
    REQUIRE(bench.place({.exclusive = true, .required = {NodeId{0}}}) == "n0");
    CHECK(usage("cpu") == Range{8, 8});
    CHECK(usage("gres/gpu") == Range{0, 2});
}

TEST_CASE("a queued job's options are those of its comment") {
    Bench bench("placement: {default_span: leaf}");
    const auto read = [&](const char* comment) {
        return job_with_comment({.exclusive = true}, comment, *bench);
    };
    const auto whole = read("espalier: queued; --span=2 --whole-nodes --among=n[0-1]");
    CHECK(
        whole.record ==
        bench.record({{"span", "2"}, {"whole-nodes", std::string(no_value)}, {"among", "n[0-1]"}}));
    CHECK_FALSE(whole.spec.exclusive);
    CHECK(read("").spec.exclusive);
    CHECK(read("").record.span == Span{});
    CHECK(read("espalier: waiting for any nodes, the span has lapsed; --span=leaf@5").record.span ==
          Span{});
    CHECK(read("espalier: queued; --span=gone --among=n1").record.among == "n1");
    check_says(read("another plugin's").spec.other_demand, "its SystemComment is another's");
}
