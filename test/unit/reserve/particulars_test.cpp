// SPDX-License-Identifier: GPL-2.0-or-later
#include "policy/policy_file.hpp"
#include "test_site.hpp"

using namespace espalier;
using namespace espalier::testing;

namespace {

struct ParticularSite : TestSite {
    Particulars particulars;
    PoolFindings findings;

    PoolPlan lay(const std::string& keys) {
        findings = {};
        return plan_pools(std::vector{pool(keys)}, *this, particulars, findings);
    }
    Cores cores_on(std::uint32_t node, const std::string& keys) {
        const auto plan = lay(keys);
        REQUIRE(plan.division_of(NodeId{node}) != nullptr);
        return plan.division_of(NodeId{node})->shares.at(0).cores;
    }
    Result<Policy> read(const std::string& keys, bool saved_copy = false) const {
        auto known = site();
        known.allow_removed_partitions = saved_copy;
        return parse_policy("pools: [{name: p, " + keys + "}]", "espalier.yaml", known,
                            particulars);
    }
};

}  // namespace

TEST_CASE("a pool keeps off the cores that are restricted to GPUs", "[particulars]") {
    ParticularSite site;
    site.particulars.gpu_cores[NodeId{0}] = {4, {4, 5, 6, 7}};
    CHECK(site.cores_on(0, "cores: 1") == Cores{3});
    CHECK(site.cores_on(1, "cores: 1") == Cores{7});
    CHECK(site.cores_on(0, "cores: 4") == Cores{0, 1, 2, 3});
    CHECK(site.findings.problems.empty());

    site.nodes[0].gres = {"gpu"};
    CHECK(site.cores_on(0, "cores: 2, gres: gpu") == Cores{2, 3});
    CHECK(site.cores_on(0, "cores: 5, gres: gpu") == Cores{3, 4, 5, 6, 7});
    CHECK(site.findings.problems.empty());
}

TEST_CASE("a pool that cannot keep off them is an error, even before they are picked",
          "[particulars]") {
    ParticularSite site;
    site.particulars.gpu_cores[NodeId{1}] = GENERATE(GpuCores{4, {4, 5, 6, 7}}, GpuCores{4, {}});
    CHECK(site.read("cores: 4").has_value());
    check_says(error_of(site.read("cores: 5")),
               "5 cores, but RestrictedCoresPerGPU keeps 4 of node n1 for jobs with GPUs, which "
               "leaves it 4");
    CHECK(site.cores_on(1, "cores: 5").size() == 5);
}

TEST_CASE("a pool cannot ask for memory where a partition does not count it", "[particulars]") {
    ParticularSite site;
    site.partitions["two"] = {NodeId{1}};
    site.particulars.partitions_without_memory = {"two"};
    check_says(error_of(site.read("cores: 1, memory: 1G, partitions: one")),
               "partition two does not count memory, so its jobs could take the pool's on node n1");
    CHECK(site.read("cores: 1, memory: 1G, partitions: one", true).has_value());
    CHECK(site.read("cores: 1, memory: 1G, nodes: n0").has_value());
    CHECK(site.read("cores: 1, memory: 0, confine: false").has_value());
    CHECK(site.read("cores: 1").has_value());
}

TEST_CASE("a pool cannot lie where a partition gives out sockets", "[particulars]") {
    ParticularSite site;
    site.partitions["two"] = {NodeId{1}};
    site.particulars.partitions_by_socket = {"two"};
    check_says(error_of(site.read("cores: 1, partitions: one")),
               "partition two gives out whole sockets, so its jobs could take the pool's cores on "
               "node n1");
    CHECK(site.read("cores: 1, partitions: one", true).has_value());
    CHECK(site.read("cores: 1, nodes: n0").has_value());
}

TEST_CASE("a pool may wait for dynamic nodes", "[particulars]") {
    ParticularSite site;
    site.partitions["later"] = {};
    site.nodes_in = [listed = site.nodes_in](const std::string& list) {
        return listed(list).map_error([&](const std::string& cause) {
            return list == "d1" ? std::string(no_such_node) + " 'd1'" : cause;
        });
    };
    for (const std::string keys :
         {"partitions: later", "nodes: d1", "gres: gpu", "partitions: later, nodes: n0"}) {
        CAPTURE(keys);
        site.particulars.nodes_may_join = false;
        CHECK_FALSE(site.read("cores: 1, " + keys).has_value());
        site.particulars.nodes_may_join = true;
        CHECK(site.read("cores: 1, " + keys).has_value());
        site.lay("cores: 1, " + keys);
        REQUIRE(site.findings.warnings.size() == 1);
        check_says(site.findings.warnings[0].message, "dynamic nodes get the pool as they join");
    }
    CHECK_FALSE(site.read("cores: 1, nodes: 'd[1'").has_value());
    CHECK_FALSE(site.read("cores: 1, partitions: typo").has_value());
}
