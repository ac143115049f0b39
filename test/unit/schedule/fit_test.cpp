// SPDX-License-Identifier: GPL-2.0-or-later
#include "schedule/fit.hpp"

#include "test_cluster.hpp"

using namespace espalier;
using namespace espalier::testing;

namespace {

constexpr auto* seven_and_one = "pools: [{name: p, cores: 1, partitions: [two]}]";

// Empty if the job is accepted.
std::string refusal(const char* policy, const Applicant& job, const TypedOptions& options = {}) {
    TestCluster cluster(policy);
    const auto fit = check_fit(*cluster, cluster.record(options), job);
    return fit ? "" : fit.error().message;
}

std::string notice(const char* policy, const Applicant& job) {
    TestCluster cluster(policy);
    return sharing_notice(*cluster, {}, job, value_of(check_fit(*cluster, {}, job)));
}

}  // namespace

TEST_CASE("a job is refused only if it is impossible in every partition", "[fit]") {
    const JobSpec two_cpus{.cpus = 2, .cpus_per_node = 2};
    check_says(refusal(seven_and_one, applicant(two_cpus, {"two"})),
               "needs 2 CPUs on one node, but in pool p it can have at most 1 CPU");
    CHECK(refusal(seven_and_one, applicant(two_cpus, {"two", "one"})).empty());
    CHECK(refusal(seven_and_one, applicant(two_cpus, {})).empty());
}

TEST_CASE("a job is refused only if it is impossible under every QOS", "[fit]") {
    const auto* policy = "pools: [{name: p, cores: 1, qos: [urgent]}]";
    check_says(refusal(policy, applicant({.qos = "urgent", .cpus_per_node = 2})), "in pool p");
    CHECK(refusal(policy, applicant({.qos = "urgent,normal", .cpus_per_node = 2})).empty());
}

TEST_CASE("what is too large without Espalier too is left to Slurm", "[fit]") {
    check_says(refusal(seven_and_one, applicant({.cpus = 29})),
               "beside pool p it can have at most 28 CPUs");
    CHECK(refusal(seven_and_one, applicant({.cpus = 28})).empty());
    CHECK(refusal(seven_and_one, applicant({.cpus = 33})).empty());
}

TEST_CASE("a span is checked on what pools, --among and --exclude leave", "[fit]") {
    const TypedOptions leaf{{"span", "leaf"}};
    CHECK(refusal("", applicant({.cpus = 16}), leaf).empty());
    check_says(refusal(seven_and_one, applicant({.cpus = 16}), leaf), "14 CPUs");
    check_says(refusal("", applicant({.min_nodes = 2}), {{"span", "leaf"}, {"among", "n0,n2"}}),
               "use --span=2");
    check_says(refusal("", applicant({.min_nodes = 2, .excluded = {NodeId{1}, NodeId{2}}}), leaf),
               "use --span=2");
    check_says(refusal("", applicant({}), {{"among", "gpu*"}}), "--among: 'gpu*' matches no node");
}

TEST_CASE("a named pool must take the job", "[fit]") {
    check_says(refusal(seven_and_one, applicant({}), {{"core-pool", "p"}}),
               "--core-pool: pool p is only for partitions: two");
}

TEST_CASE("a default for memory cannot be too much for whole nodes", "[fit]") {
    JobSpec job{.memory_mb = 8000, .memory_is_default = true};
    check_says(refusal(seven_and_one, applicant(job)), "at most 7000 MB");
    CHECK(refusal(seven_and_one, applicant(job), {{"whole-nodes", ""}}).empty());
    job.memory_is_default = false;
    check_says(refusal(seven_and_one, applicant(job), {{"whole-nodes", ""}}), "at most 7000 MB");
}

TEST_CASE("--whole-nodes=strict is advised only where it would be accepted", "[fit]") {
    const auto* on_two_nodes = "pools: [{name: p, cores: 1, qos: [urgent], nodes: 'n0,n1'}]";
    const std::string told =
        "pool p keeps 1 core on each of its nodes, so its jobs may share them with this one";
    CHECK(notice(on_two_nodes, applicant({.min_nodes = 2, .exclusive = true})) ==
          told + "; --whole-nodes=strict avoids such nodes");
    CHECK(notice(on_two_nodes, applicant({.min_nodes = 3, .exclusive = true})) == told);
    CHECK(notice(seven_and_one, applicant({.exclusive = true})) == told);
    check_says(notice(seven_and_one, applicant({.exclusive = true}, {"two"})),
               "gets only the 1 core of pool p");
    CHECK(notice(seven_and_one, applicant({})).empty());
}

TEST_CASE("a queued job that no longer fits is told the cause, without a remedy", "[fit]") {
    TestCluster cluster(seven_and_one);
    const JobRecord record;
    const Terms terms(*cluster, record, "one");
    const JobSpec job{.cpus_per_node = 8};
    CHECK(why_unfit(terms, job, restriction_of(terms, job, {}, Claim::as_asked, nullptr),
                    Claim::as_asked) ==
          "the job needs 8 CPUs on one node, but beside pool p it can have at most 7 CPUs");
}
