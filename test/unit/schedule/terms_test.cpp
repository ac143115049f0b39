// SPDX-License-Identifier: GPL-2.0-or-later
#include "schedule/terms.hpp"

#include "test_cluster.hpp"

using namespace espalier;
using namespace espalier::testing;

TEST_CASE("options on placement, pools and rules are promises, and only when active", "[terms]") {
    const auto has_promise = [](const char* policy, const TypedOptions& options) {
        TestCluster cluster(policy);
        const auto record = cluster.record(options);
        return Terms(*cluster, record, "one").has_promise();
    };
    CHECK_FALSE(has_promise("", {}));
    CHECK_FALSE(has_promise("", {{"on-oom", "job"}, {"span", "none"}}));
    CHECK(has_promise("", {{"span", "leaf"}}));
    CHECK(has_promise("", {{"among", "n1"}}));
    CHECK(has_promise("placement: {default_span: best@10}", {}));
    CHECK(has_promise("exclusive: [{when: multi-node}]", {}));
    CHECK(has_promise("pools: [{name: p, cores: 1, partitions: [two]}]", {}));
    CHECK_FALSE(has_promise("mode: observe", {{"span", "leaf"}}));
}

TEST_CASE("a job takes all cores by its own wish, its partition's or its claim", "[terms]") {
    TestCluster cluster;
    cluster.facts.partitions["two"].is_exclusive = true;
    const JobRecord record;
    const Terms one(*cluster, record, "one");
    CHECK_FALSE(one.side({}, {}, Claim::as_asked).all_cores);
    CHECK(one.side({.exclusive = true}, {}, Claim::as_asked).all_cores);
    CHECK_FALSE(one.side({.exclusive = true}, {}, Claim::as_asked).all_memory);
    CHECK(one.side({.specialises_cores = true}, {}, Claim::as_asked).all_cores);
    CHECK(one.side({}, {}, Claim::whole_nodes).all_memory);
    CHECK(Terms(*cluster, record, "two").side({}, {}, Claim::as_asked).all_cores);
}

TEST_CASE("Slurm places a job whose layout is dictated, or whose partition has opted out",
          "[terms]") {
    TestCluster cluster("placement: {partitions: {two: {enabled: false}}}");
    const auto is_ours = [&](const char* partition, const TypedOptions& options,
                             const JobSpec& job) {
        const auto record = cluster.record(options);
        return Terms(*cluster, record, partition).placer(job, Claim::as_asked).is_espalier;
    };
    CHECK(is_ours("one", {}, {}));
    CHECK_FALSE(is_ours("one", {}, {.layout_is_dictated = true}));
    CHECK_FALSE(is_ours("two", {}, {}));
    CHECK(is_ours("two", {{"span", "leaf"}}, {}));
}

TEST_CASE("without a tree there is no span, and only whole nodes are placed", "[terms]") {
    TestCluster cluster("placement: {default_span: leaf}");
    cluster.facts.topologies = {{.is_flat = true}};
    const JobRecord record;
    const Terms terms(*cluster, record, "one");
    CHECK_FALSE(terms.has_span());
    CHECK_FALSE(terms.placer({}, Claim::as_asked).is_espalier);
    CHECK(terms.placer({}, Claim::whole_nodes).is_espalier);
    CHECK(terms.placer({}, Claim::whole_nodes).fabric->depth() == 1);
}

TEST_CASE("ranks follow the job's option, else its slices, else its partition", "[terms]") {
    TestCluster cluster("placement: {rank_order: tree, partitions: {two: {rank_order: slurm}}}");
    const auto order = [&](const char* partition, const TypedOptions& options) {
        const auto record = cluster.record(options);
        return Terms(*cluster, record, partition).rank_order();
    };
    CHECK(order("one", {}) == RankOrder::tree);
    CHECK(order("one", {{"rank-order", "slurm"}}) == RankOrder::slurm);
    CHECK(order("two", {}) == RankOrder::slurm);
    CHECK(order("two", {{"rank-order", "tree"}}) == RankOrder::tree);
    CHECK(order("two", {{"slice", "2"}}) == RankOrder::tree);
    CHECK(order("two", {{"slice", "2"}, {"rank-order", "slurm"}}) == RankOrder::slurm);
    CHECK(Policy{}.rules_for("one").rank_order == RankOrder::slurm);
}
