// SPDX-License-Identifier: GPL-2.0-or-later
#include "schedule/admission.hpp"

#include "test_cluster.hpp"

using namespace espalier;
using namespace espalier::testing;

TEST_CASE("options that the cluster or the job rules out leave the record as it was",
          "[admission]") {
    TestCluster cluster;
    cluster.facts.memory.contains_jobs = false;
    const auto refusal = [&](const TypedOptions& typed) {
        JobRecord record;
        const auto done = admit_options(*cluster, typed, applicant({.tasks_per_node = 2}), record);
        CHECK(record == JobRecord{});
        return error_of(done);
    };
    check_says(refusal({{"span", "3"}}), "there is no level 3");
    check_says(refusal({{"span", "pod"}}), "--span: unknown level 'pod'");
    check_says(refusal({{"whole-nodes", "fill"}}), "leave out --ntasks-per-node");
    check_says(refusal({{"among", "n1"}, {"mem-warn", "90"}}),
               "--mem-warn: this cluster does not hold");
}

TEST_CASE("an update changes what it names, and a new span waits afresh", "[admission]") {
    TestCluster cluster;
    auto before = cluster.record({{"span", "leaf@10"}, {"among", "n0,n1"}});
    before.span_wait_began = 5;
    const auto after = [&](const TypedOptions& changes) {
        return value_of(update_options(*cluster, changes, applicant({}), before, false)).record;
    };
    CHECK(after({{"among", ""}}) == JobRecord{.span = before.span, .span_wait_began = 5});
    CHECK(after({{"span", "2"}}) == cluster.record({{"span", "2"}, {"among", "n0,n1"}}));
    check_says(error_of(update_options(*cluster, {{"among", "n0,n2"}}, applicant({.min_nodes = 2}),
                                       before, false)),
               "--span=leaf");
}

TEST_CASE("a job that drops --whole-nodes stays exclusive only if it was so before",
          "[admission]") {
    TestCluster cluster;
    const bool was_exclusive = GENERATE(false, true);
    const auto whole = value_of(
        update_options(*cluster, {{"whole-nodes", "(null)"}}, applicant({}), {}, was_exclusive));
    const auto dropped = value_of(
        update_options(*cluster, {{"whole-nodes", ""}}, applicant({}), whole.record, true));
    CHECK(dropped.gives_up_whole_nodes == !was_exclusive);
    CHECK(dropped.record == JobRecord{});
}

TEST_CASE("a job cannot change to a stack that needs other nodes", "[admission]") {
    TestCluster cluster(
        "mpi: {stacks: {a: {kind: mpich, prefix: /a, aliases: [first]}, b: {kind: mpich, prefix: "
        "/b, constraint: ib}}}");
    const auto change = [&](const char* from, const char* to) {
        return update_options(*cluster, {{"mpi-stack", to}}, applicant({}), {.mpi_stack = from},
                              false);
    };
    CHECK(value_of(change("b", "FIRST")).record.mpi_stack == "a");
    CHECK(value_of(change("b", "none")).record.mpi_stack == "none");
    CHECK(value_of(change("b", "")).record.mpi_stack.empty());
    check_says(error_of(change("a", "b")), "needs other nodes");
    check_says(error_of(change("a", "c")), "unknown MPI stack");
}
