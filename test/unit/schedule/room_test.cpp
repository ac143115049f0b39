// SPDX-License-Identifier: GPL-2.0-or-later
#include "schedule/room.hpp"

#include "test_site.hpp"

using namespace espalier;
using namespace espalier::testing;

namespace {

// Two nodes of 8 cores and 8000 MB. The second has 4 GPUs, and a pool of one core and 2000 MB.
struct TwoNodes {
    TestSite site;
    std::vector<PoolSpec> pools{pool("cores: 1, memory: 2000, nodes: n1")};
    PoolPlan plan = site.plan(pools);
    std::vector<NodeSpec> nodes{{NodeId{0}, 8, 1, 8000, 0, 1, ""},
                                {NodeId{1}, 8, 1, 8000, 4, 1, ""}};
    Restriction restriction{pools, &plan, {}};

    // Empty if the job is accepted.
    std::string refusal(const NodeNeeds& needs, const Request& request = {}) const {
        const auto fit = check_pool_fit(nodes, needs, request, restriction);
        return fit ? "" : fit.error().message;
    }
};

// What a node with these GRES and 8 GPUs could give a job that wants those; -1 if it is of no use.
int gpus_for(std::string_view wanted, std::string_view gres) {
    const auto needs = with_gpu_terms({.gpus = gpus_in(wanted), .constraint = "", .gres = wanted},
                                      {&wanted, 1}, 0, 0);
    const auto candidate = idle_candidate({NodeId{0}, 8, 1, 8000, 8, 1, "", false, gres}, needs);
    return candidate ? static_cast<int>(candidate->gpus) : -1;
}

}  // namespace

TEST_CASE("a job must fit the nodes that it names", "[pool refusal]") {
    TwoNodes cluster;
    CHECK(cluster.refusal({}, {.max_nodes = 1, .cpus = 8}).empty());
    cluster.nodes[1].required = true;
    check_says(cluster.refusal({}, {.max_nodes = 1, .cpus = 8}),
               "8 CPUs on 1 node, but beside pool p it can have at most 7 CPUs");
    CHECK(cluster.refusal({}, {.max_nodes = 2, .cpus = 15}).empty());
    check_says(cluster.refusal({.memory_mb = 7000, .constraint = ""}),
               "7000 MB on a node that it names, but beside pool p it can have at most 6000 MB");
}

TEST_CASE("CPUs and memory for each GPU must fit, and replace the default", "[pool refusal]") {
    const TwoNodes cluster;
    const auto refusal = [&](std::uint32_t cpus, std::uint64_t memory_mb) {
        return cluster.refusal(
            with_gpu_terms({.memory_mb = 7000, .gpus = 2, .constraint = ""}, {}, cpus, memory_mb));
    };
    check_says(refusal(0, 0), "7000 MB on one node");
    CHECK(refusal(3, 3000).empty());
    check_says(refusal(4, 3000), "8 CPUs on one node (4 CPUs for each of 2 GPUs)");
    check_says(refusal(3, 3500), "7000 MB on one node (3500 MB for each of 2 GPUs)");
}

TEST_CASE("an exclusive job pays memory for every core that it gets", "[pool refusal]") {
    TwoNodes cluster;
    NodeNeeds needs{.memory_mb_per_cpu = 1000, .constraint = "", .charged_threads = 1};
    CHECK(cluster.refusal(needs).empty());
    cluster.nodes.erase(cluster.nodes.begin());
    check_says(cluster.refusal(needs), "7000 MB on one node (1000 MB for each of 7 CPUs)");
    needs.memory_mb_per_cpu = 857;
    CHECK(cluster.refusal(needs).empty());
}

TEST_CASE("a job without GPUs has neither the pool's cores nor theirs", "[pool refusal]") {
    TwoNodes cluster;
    const std::map<NodeId, GpuCores> gpu_cores{{NodeId{1}, {4, {0, 1, 2, 3}}}};
    cluster.restriction.gpu_cores = &gpu_cores;
    CHECK(cluster.refusal({}, {.cpus = 11}).empty());
    check_says(cluster.refusal({}, {.cpus = 12}), "at most 11 CPUs");
}

TEST_CASE("a pool that holds no memory does not limit its members'", "[pool refusal]") {
    TwoNodes cluster;
    cluster.site.allocates_memory = false;
    cluster.plan = cluster.site.plan(cluster.pools);
    cluster.restriction.side.pool = 0;
    CHECK(cluster.refusal({.memory_mb = 5000, .constraint = ""}).empty());
}

TEST_CASE("a node serves only the GPU types and the GRES that it has", "[idle]") {
    const auto* mixed = "gpu:h100:2,gpu:a100:6(S:0-1),nic:2";
    CHECK(gpus_for("gres/gpu:2", mixed) == 8);
    CHECK(gpus_for("gres/gpu:H100:2", mixed) == 2);
    CHECK(gpus_for("gres/gpu:h100:3", mixed) == -1);
    CHECK(gpus_for("gres:gpu:v100", mixed) == -1);
    CHECK(gpus_for("gres/gpu:h100:2,gres/gpu:a100:6", mixed) == 8);
    CHECK(gpus_for("gres/gpu:h100:3,gres/gpu:a100:1", mixed) == -1);
    CHECK(gpus_for("gres/nic:2", mixed) == 8);
    CHECK(gpus_for("gres/nic:3", mixed) == -1);
    CHECK(gpus_for("gres/fpga", mixed) == -1);
}

TEST_CASE("GRES that are not understood count in the job's favour", "[idle]") {
    CHECK(gpus_for("gres/gpu:h100:4", "gpu:8") == 8);
    CHECK(gpus_for("gres/gpu:2080ti:4", "gpu:2080ti:8") == 8);
    CHECK(gpus_for("gres/gpu:2080ti", "gpu:2080ti:8") == 8);
    CHECK(gpus_for("gres/scratch:500", "scratch:4G") == 8);
    CHECK(gpus_for("gres/scratch:1G", "scratch:2000000000") == 8);
    CHECK(gpus_for("gres/disk:ssd:9", "disk:ssd:no_consume:1") == 8);
    CHECK(gpus_for("gres/shard:a100:2", "shard:8") == 8);
    CHECK(gpus_for("gres/nic:0", "") == 8);
}
