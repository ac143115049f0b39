// SPDX-License-Identifier: GPL-2.0-or-later
#include <set>

#include "test_site.hpp"

using namespace espalier;
using namespace espalier::testing;

namespace {

// Each node's pools, by position: "01 0 -".
std::string pools_by_node(const PoolPlan& plan) {
    std::string text;
    for (std::uint32_t at = 0; at < plan.division_by_node.size(); ++at) {
        if (at > 0) text += ' ';
        const auto* division = plan.division_of(NodeId{at});
        if (division == nullptr) {
            text += '-';
            continue;
        }
        for (const auto& share : division->shares) text += std::to_string(share.pool);
    }
    return text;
}

std::vector<Share> shares_on(const PoolPlan& plan, std::uint32_t node) {
    const auto* division = plan.division_of(NodeId{node});
    return division != nullptr ? division->shares : std::vector<Share>{};
}

// Whether the shares are disjoint, of the right sizes, and leave a core and some memory.
bool is_sound(const std::vector<Share>& shares, const std::vector<PoolSpec>& pools,
              const Machine& node) {
    const auto cores = node.sockets * node.cores_per_socket;
    const auto usable = cores - node.specialised_cores.size();
    std::set<std::uint32_t> taken(node.specialised_cores.begin(), node.specialised_cores.end());
    std::uint64_t memory_mb = 0;
    for (const auto& share : shares) {
        const auto& spec = pools[share.pool];
        if (share.cores.size() != spec.cores || !std::ranges::is_sorted(share.cores) ||
            share.memory_mb != spec.memory_mb.value_or(node.memory_mb * spec.cores / usable)) {
            return false;
        }
        for (const auto core : share.cores) {
            if (core >= cores || !taken.insert(core).second) return false;
        }
        memory_mb += share.memory_mb;
    }
    return shares.empty() || (taken.size() < cores && memory_mb < node.memory_mb);
}

}  // namespace

TEST_CASE("a pool splits as few sockets as it can, and takes the highest cores", "[plan]") {
    CHECK(TestSite().cores_of({pool(1)}) == Cores{7});
    CHECK(TestSite().cores_of({pool(4)}) == Cores{4, 5, 6, 7});
    CHECK(TestSite().cores_of({pool(5)}) == Cores{3, 4, 5, 6, 7});
    CHECK(TestSite({machine(8, 1)}).cores_of({pool(2)}) == Cores{6, 7});
}

TEST_CASE("a later pool fills a socket that is already split, unless it needs a whole one",
          "[plan]") {
    TestSite site({machine(3, 4)});
    CHECK(site.cores_of({pool(1), pool(2)}) == Cores{9, 10});
    CHECK(site.cores_of({pool(1), pool(4)}) == Cores{4, 5, 6, 7});
}

TEST_CASE("a pool goes beside specialised cores, never on them", "[plan]") {
    CHECK(TestSite({machine(2, 4, {7})}).cores_of({pool(2)}) == Cores{5, 6});
    CHECK(TestSite({machine(2, 4, {0})}).cores_of({pool(2)}) == Cores{2, 3});
}

TEST_CASE("a pool's memory is its cores' share unless it says otherwise", "[plan]") {
    TestSite site({machine(2, 4), machine(1, 4), machine(1, 6, {5})});
    const auto plan = site.plan({pool(2), pool("cores: 1, memory: 1G")});
    CHECK(shares_on(plan, 0).at(0).memory_mb == 2000);
    CHECK(shares_on(plan, 1).at(0).memory_mb == 4000);
    CHECK(shares_on(plan, 2).at(0).memory_mb == 3200);
    CHECK(shares_on(plan, 1).at(1).memory_mb == 1024);

    site.allocates_memory = false;
    CHECK(shares_on(site.plan({pool(2)}), 0).at(0).memory_mb == 0);
    CHECK(site.problems.empty());
}

TEST_CASE("a pool lies on the nodes it names, else where its members can run", "[plan]") {
    TestSite site(std::vector(4, machine(2, 4)));
    site.partitions["one"] = {NodeId{0}, NodeId{1}};
    site.partitions["two"] = {NodeId{1}, NodeId{2}};
    site.nodes[1].gres = site.nodes[2].gres = {"nic", "gpu"};
    site.nodes[3].name.clear();
    const std::map<std::string, std::string> nodes{
        {"qos: high", "0 0 0 -"},
        {"partitions: one", "0 0 - -"},
        {"partitions: [one, two]", "0 0 0 -"},
        {"partitions: one, nodes: [n1, n2, n1]", "- 0 0 -"},
        {"gres: gpu", "- 0 0 -"},
        {"gres: gpu, partitions: one", "- 0 - -"},
        {"gres: gpu, nodes: n0", "0 - - -"}};
    for (const auto& [keys, expected] : nodes) {
        CAPTURE(keys);
        CHECK(pools_by_node(site.plan({pool("cores: 1, " + keys)})) == expected);
        CHECK(site.problems.empty());
    }
}

TEST_CASE("what no longer fits or exists is left out, and the rest stays", "[plan]") {
    TestSite site({machine(2, 4), machine(1, 2), machine(1, 2), machine(1, 1)});
    const auto plan =
        site.plan({pool(4), pool("cores: 1, nodes: [n0, n1, gone], users: [user7, gone]"),
                   pool("cores: 1, partitions: [gone, one], nodes: n0")});
    CHECK(pools_by_node(plan) == "012 1 - -");
    CHECK(plan.user_ids == std::vector<Cores>{{}, {7}, {}});
    REQUIRE(site.problems.size() == 4);
    check_says(site.problems[0].message, "node n1 has 2 (one of 3 such nodes)");
}

TEST_CASE("nodes that are alike share one division", "[plan]") {
    std::vector<Machine> nodes(10'000, machine(2, 32));
    for (std::size_t at = 0; at < nodes.size(); at += 2) nodes[at].sockets = 4;
    const auto plan = TestSite(nodes).plan({pool(1), pool(3)});
    CHECK(plan.divisions.size() == 2);
    CHECK(plan.division_of(NodeId{9998})->cores == 128);
    CHECK(plan.division_of(NodeId{10'000}) == nullptr);
}

TEST_CASE("any plan is sound, and a pool added at the end moves no other", "[plan]") {
    Dice dice{std::mt19937(1)};
    std::size_t shares_seen = 0;
    for (int round = 0; round < 100; ++round) {
        std::vector<Machine> nodes(4);
        for (auto& node : nodes) {
            const auto sockets = 1 + dice.below(4);
            node = machine(sockets, 1 + dice.below(8));
            for (std::uint32_t core = 0; core < sockets * node.cores_per_socket; ++core) {
                if (dice.below(10) == 0) node.specialised_cores.push_back(core);
            }
        }
        TestSite site(nodes);
        std::vector<PoolSpec> pools;
        PoolPlan before;
        while (pools.size() < 4) {
            auto& added = pools.emplace_back(pool(1 + dice.below(6)));
            if (dice.below(2) == 0) added.memory_mb = 1 + dice.below(4000);
            const bool everywhere = dice.below(3) > 0;
            if (!everywhere) added.nodes = "n0,n2";
            const auto plan = site.plan(pools);
            for (std::uint32_t node = 0; node < nodes.size(); ++node) {
                CAPTURE(round, node);
                auto shares = shares_on(plan, node);
                REQUIRE(is_sound(shares, pools, nodes[node]));
                const bool laid = std::erase_if(shares, [&](const Share& share) {
                                      return share.pool + 1 == pools.size();
                                  }) > 0;
                const bool meant = everywhere || node % 2 == 0;
                REQUIRE((laid == meant || (meant && !site.problems.empty())));
                REQUIRE(shares == shares_on(before, node));
                shares_seen += shares.size();
            }
            before = plan;
        }
    }
    CHECK(shares_seen > 1000);
}
