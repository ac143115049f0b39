// SPDX-License-Identifier: GPL-2.0-or-later
#include "reserve/gpu_choice.hpp"
#include "test_site.hpp"

using namespace espalier;
using namespace espalier::testing;

namespace {

constexpr NodeId n0{0};
constexpr CoreRange left{0, 6}, right{6, 12};

Machine with_gpus(std::vector<Gpu> gpus, std::uint32_t cores_per_socket = 6) {
    auto node = machine(2, cores_per_socket);
    node.gres = {"gpu"};
    for (const auto& gpu : gpus) node.gres.push_back("gpu:" + gpu.type);
    node.gpus = std::move(gpus);
    return node;
}

// Two sockets of 6 cores, each with two GPUs that own 2 cores and 1000 MB.
struct GpuNode {
    TestSite site{{with_gpus({{"a", left}, {"a", left}, {"a", right}, {"b", right}})}};
    std::vector<PoolSpec> pools{pool("cores_per_gpu: 2, memory_per_gpu: 1000")};
    PoolPlan plan = site.plan(pools);
    const Division& division = plan.divisions.at(0);
    const Side member{.pool = 0, .gpu_pools = 1};
    GpuTenants tenants;

    void run(std::uint32_t job, GpuSet gpus, const Cores& cores, std::uint64_t memory_mb = 0) {
        tenants.add(job, member, {n0, memory_mb, cores, gpus}, 0, division);
    }

    std::optional<GpuSet> choose(const GpuWish& wish, const GpuChoiceTerms& terms = {}) const {
        return GpuChooser({wish}, terms).choose({.division = division, .use = tenants.on(n0)});
    }
};

}  // namespace

TEST_CASE_METHOD(GpuNode, "each GPU owns cores on its own socket", "[gpus]") {
    CHECK(site.problems.empty());
    std::vector<Cores> owned;
    for (const auto& gpu : division.gpus) owned.push_back(gpu.cores);
    CHECK(owned == std::vector<Cores>{{2, 3}, {4, 5}, {8, 9}, {10, 11}});
    CHECK(division.shares.at(0) == Share{0, {2, 3, 4, 5, 8, 9, 10, 11}, 4000});
}

TEST_CASE("shares follow each node's size, GPUs and sockets", "[gpus]") {
    TestSite site({with_gpus({{"a", right}}), with_gpus({{"a"}, {"a"}}, 2), machine(2, 6),
                   with_gpus({{"a", {0, 3}}, {"a", {0, 3}}}, 3)});
    const auto plan = site.plan({pool("cores_per_gpu: 2")});
    CHECK(site.problems.empty());
    CHECK(plan.division_of(NodeId{0})->shares.at(0) == Share{0, {10, 11}, 8000 * 2 / 12});
    CHECK(plan.division_of(NodeId{1})->shares.at(0) == Share{0, {0, 1, 2, 3}, 8000});
    CHECK(plan.division_of(NodeId{2}) == nullptr);
    // The socket has too few, so each has some of it.
    for (const auto& gpu : plan.division_of(NodeId{3})->gpus) {
        CHECK(gpu.cores.size() == 2);
        CHECK(gpu.cores.front() < 3);
    }
}

TEST_CASE_METHOD(GpuNode, "a GPU belongs to the first pool that selects it", "[gpus]") {
    const std::vector two{pool("cores_per_gpu: 3, gres: 'gpu:B'", "big"), pool("cores_per_gpu: 1")};
    const auto laid = site.plan(two);
    CHECK(laid.divisions.at(0).gpus.at(3).cores.size() == 3);
    CHECK(laid.divisions.at(0).shares.at(1).cores.size() == 3);
    CHECK(find_pools_without_members(two, laid).empty());
    const auto pools_of = [&](const char* asked) {
        return gpu_pools_of(two, laid, {"one", "", "", 0, {asked}, ""}).to_ulong();
    };
    CHECK(pools_of("gpu") == 0b11);
    CHECK(pools_of("gpu:a") == 0b10);
    CHECK(pools_of("shard") == 0);

    const std::vector reversed{two[1], two[0]};
    check_says(find_pools_without_members(reversed, site.plan(reversed)).at(0).message,
               "pool big: it never has a member, since the pools before it leave it no GPU");
}

TEST_CASE_METHOD(GpuNode, "a share that is too large is a problem with the numbers", "[gpus]") {
    site.plan({pool("cores_per_gpu: 4")});
    check_says(site.problems.at(0).message, "16 cores (4 for each of 4 GPUs), but node n0 has 12");
    site.plan({pool("cores_per_gpu: 1, memory_per_gpu: 3000")});
    check_says(site.problems.at(0).message, "12000 MB of memory (3000 for each of 4 GPUs)");
    site.plan({pool("cores_per_gpu: 1, gres: 'gpu:c'")});
    check_says(site.problems.at(0).message, "no node has 'gpu:c'");
}

TEST_CASE_METHOD(GpuNode, "a pool of one size lies on the sockets of its GPUs", "[gpus]") {
    CHECK(site.cores_of({pool("cores: 2, gres: gpu")}) == Cores{5, 11});
    CHECK(site.cores_of({pool("cores: 2, gres: 'gpu:b'")}) == Cores{10, 11});
}

TEST_CASE_METHOD(GpuNode, "a pool whose jobs an earlier one takes is found out", "[gpus]") {
    const auto found = [&](const char* first, const char* second) {
        const std::vector two{pool(first, "first"), pool(second, "second")};
        return find_pools_without_members(two, site.plan(two)).size();
    };
    CHECK(found("cores: 1, gres: gpu", "cores: 1, gres: gpu") == 1);
    CHECK(found("cores: 1, gres: gpu", "cores: 1, gres: 'gpu:a'") == 1);
    CHECK(found("cores: 1, gres: 'gpu:a'", "cores: 1, gres: gpu") == 0);
    CHECK(found("cores: 1, gres: 'gpu:a'", "cores: 1, gres: 'gpu:b'") == 0);
    CHECK(found("cores: 1, partitions: [one, two]", "cores: 1, partitions: one, qos: x") == 1);
    CHECK(found("cores: 1, partitions: one, qos: x", "cores: 1, partitions: one") == 0);
    CHECK(found("cores: 1, gres: gpu", "cores_per_gpu: 1") == 1);
    CHECK(found("cores: 1, gres: gpu, confine: false", "cores_per_gpu: 1") == 0);
}

TEST_CASE_METHOD(GpuNode, "a job has the rest and the shares of its own GPUs", "[gpus]") {
    const auto access = access_to(division, pools, member, 0b0101);
    CHECK(access.barred_cores == Cores{4, 5, 10, 11});
    CHECK(access.own_cores == Cores{2, 8, 3, 9});
    CHECK(access.memory_mb == 6000);
    CHECK(access_to(division, pools, {}, 0b0101).memory_mb == 4000);

    Ledger ledger;
    ledger.charge(1, member, {{{n0, 1500, {4}, 0b0010}}}, pools, plan);
    ledger.charge(2, member, {{{n0, 200, {10}, 0b1000}}}, pools, plan);
    CHECK(memory_view(division, access, {1700, ledger.charged_on(n0)}).used_mb == 500);
    CHECK(ledger.seen(1, n0, 1500, access) == 500);
}

TEST_CASE_METHOD(GpuNode, "GPUs are chosen on as few sockets as the job allows", "[gpus]") {
    CHECK(choose({.least = 2, .most = 2}) == 0b0011);
    CHECK(choose({.type = "b"}) == 0b1000);
    CHECK(choose({.least = 2, .most = 2, .per_socket = 1}) == 0b0101);
    CHECK(choose({.least = 2, .most = 2, .is_bound = true, .cpus = 2}) == 0b0011);
    CHECK(choose({.least = 2, .most = 2, .is_bound = true, .cpus = 4}) == 0b0101);
    CHECK(choose({.least = 2, .most = 2, .cpus = 3}) == 0b0011);
    CHECK(choose({.least = 2, .most = 2, .cpus = 4}) == 0b0101);
    run(1, 0b0100, {6, 7, 8});
    CHECK(choose({}) == 0b1000);
    CHECK(choose({.is_bound = true, .cpus = 3}) == 0b0001);
    CHECK(choose({.most = 8}) == 0b1011);
    CHECK(choose({.least = 2, .most = 8, .step = 2}) == 0b0011);
    CHECK(choose({.most = 8, .cpus = 3}, {.only_what_it_can_feed = true}) == 0b0011);
    CHECK_FALSE(choose({.least = 4, .most = 4}));
    tenants.remove(1);
    CHECK(choose({.least = 4, .most = 4}) == 0b1111);
}

TEST_CASE_METHOD(GpuNode, "a job that may wait or preempt gets those that come free first",
                 "[gpus]") {
    for (std::uint32_t job = 0; job < 4; ++job) run(job, 1U << job, division.gpus[job].cores);
    CHECK_FALSE(choose({}));
    using enum Leaving::How;
    const std::array<Leaving, 4> leaving{{{ends, 90}, {stays}, {ends, 50}, {preempted}}};
    const GpuChoiceTerms terms{.leaving = [&](std::uint32_t job) { return leaving.at(job); }};
    CHECK(choose({}, terms) == 0b1000);
    CHECK(choose({.least = 2, .most = 2}, terms) == 0b1100);
    CHECK(choose({.most = 4}, terms) == 0b1101);
}

TEST_CASE_METHOD(GpuNode, "a GPU whose cores are lent is chosen last", "[gpus]") {
    run(1, 0, {0, 1, 2, 3, 6, 7});
    CHECK(choose({.cpus = 2}) == 0b0010);
    CHECK(choose({.least = 4, .most = 4}) == 0b1111);
}

TEST_CASE_METHOD(GpuNode, "GPUs without numbers are told by their cores", "[gpus]") {
    CHECK(tenants.likely_gpus({n0, 0, {8}}, "", 1, division) == 0b0100);
    run(1, 0b0001, {2});
    CHECK(tenants.likely_gpus({n0, 0, {8}}, "a", 2, division) == 0b0110);
}
