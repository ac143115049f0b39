// SPDX-License-Identifier: GPL-2.0-or-later
#include "reserve/ledger.hpp"
#include "test_site.hpp"

using namespace espalier;
using namespace espalier::testing;

namespace {

constexpr NodeId node{0};

// A node of 8 cores and 8000 MB, with a confined pool on core 7 and an open one on cores 5 and 6.
struct Books {
    std::vector<PoolSpec> pools{pool("cores: 1, memory: 1000"),
                                pool("cores: 2, memory: 2000, confine: false")};
    PoolPlan plan = TestSite().plan(pools);
    const Division& division = plan.divisions.at(0);
    Ledger ledger;
    std::map<std::uint32_t, std::pair<Membership, std::uint64_t>> running;

    Access access(const Side& side) const { return access_to(division, pools, side); }

    void start(std::uint32_t job, Membership pool, std::uint64_t memory_mb,
               const Cores& cores = {7}) {
        running[job] = {pool, memory_mb};
        if (pool) ledger.charge(job, {.pool = pool}, {{{node, memory_mb, cores}}}, pools, plan);
    }
    void end(std::uint32_t job) {
        running.erase(job);
        ledger.release(job);
    }
    std::uint64_t held_by(std::initializer_list<Membership> sides) const {
        std::uint64_t held = 0;
        for (const auto& [job, holding] : running)
            held += std::ranges::count(sides, holding.first) * holding.second;
        return held;
    }
    MemoryView view(Membership pool) const {
        return memory_view(division, access({pool}),
                           {held_by({std::nullopt, 0, 1}), ledger.charged_on(node)});
    }
    std::uint64_t free_for(Membership pool) const {
        return view(pool).size_mb - std::min(view(pool).size_mb, view(pool).used_mb);
    }
};

}  // namespace

TEST_CASE_METHOD(Books, "each side sees only its own cores and memory", "[view]") {
    CHECK(access({}).barred_cores == Cores{5, 6, 7});
    CHECK(access({}).memory_mb == 5000);
    CHECK(access({0}).barred_cores == Cores{0, 1, 2, 3, 4, 5, 6});
    CHECK(access({0}).memory_mb == 1000);
    CHECK(access({1}).barred_cores == Cores{7});
    CHECK(access({1}).own_cores == Cores{5, 6});
    CHECK(access({1}).memory_mb == 7000);

    pools.push_back(pool("cores: 1"));
    CHECK_FALSE(access({2}).allowed);
}

TEST_CASE_METHOD(Books, "an exclusive job gets only the pools that yield", "[view]") {
    const Side exclusive{{}, true, false, false};
    const Side strict{{}, true, true, true};
    CHECK(access(exclusive).barred_cores == Cores{5, 6, 7});
    pools[0].yields = true;
    CHECK(access(exclusive).barred_cores == Cores{5, 6});
    CHECK(access(exclusive).memory_mb == 6000);
    CHECK(access(exclusive).beside == 1U);
    CHECK(access({{}, false, true, false}).memory_mb == 6000);
    CHECK(access({}).memory_mb == 5000);
    CHECK_FALSE(access(strict).allowed);
    pools[1].yields = true;
    CHECK(access(strict).allowed);
    CHECK(access(strict).memory_mb == 8000);
    CHECK_FALSE(access({0, true, true, true}).allowed);
}

TEST_CASE_METHOD(Books, "a member is charged to its pool first, and once", "[ledger]") {
    start(1, 1, 1500);
    start(1, 1, 1500);
    CHECK(free_for({}) == 5000);
    start(2, 1, 1500);
    CHECK(free_for({}) == 4000);
    CHECK(free_for(0) == 1000);
    CHECK(ledger.seen(2, node, 1500, access({})) == 1000);
    end(2);
    end(2);
    CHECK(free_for(1) == 5500);
    CHECK(ledger.charged_on(NodeId{9}).empty());
}

TEST_CASE_METHOD(Books,
                 "jobs from before a pool keep what they hold, and the pool fills as they end",
                 "[ledger]") {
    start(1, {}, 7000);
    start(2, 0, 600, {0});
    CHECK(view(0).used_mb == 0);
    CHECK(free_for(0) == 400);
    CHECK(free_for({}) == 0);
    end(1);
    CHECK(free_for(0) == 1000);
}

TEST_CASE_METHOD(Books,
                 "jobs that start where their view has room never take another side's memory",
                 "[ledger]") {
    const std::array<Membership, 3> sides{std::nullopt, 0, 1};
    Dice dice{std::mt19937(3)};
    int started = 0;
    for (int step = 0; step < 2000; ++step) {
        CAPTURE(step);
        const auto job = dice.below(12);
        const auto side = sides.at(dice.below(3));
        if (running.contains(job)) {
            end(job);
        } else if (const auto room = free_for(side); room > 0) {
            start(job, side, dice.below(4) == 0 ? room : 1 + dice.below(room));
            ++started;
        }
        REQUIRE(held_by({std::nullopt}) <= 5000);
        REQUIRE(held_by({std::nullopt, 1}) <= 7000);
        REQUIRE(held_by({0}) + free_for(0) == 1000);
        REQUIRE(held_by({1}) + free_for(1) >= 2000);
        // What Slurm takes off for each job when it tries preemption adds up to the whole.
        const auto reach = access({side});
        std::uint64_t seen = 0;
        for (const auto& [id, holding] : running)
            seen += ledger.seen(id, node, holding.second, reach);
        REQUIRE(seen == view(side).used_mb);
    }
    CHECK(started > 500);
    while (!running.empty()) end(running.begin()->first);
    CHECK(free_for({}) == 5000);
    CHECK(free_for(1) == 7000);
}
