// SPDX-License-Identifier: GPL-2.0-or-later
#include "reserve/lending.hpp"

#include "reserve/ledger.hpp"
#include "test_site.hpp"

using namespace espalier;
using namespace espalier::testing;
using namespace std::chrono_literals;
using enum Preemption::By;

namespace {

Preemption by_tier(std::uint32_t one, std::uint32_t two, std::uint32_t three) {
    return {.by = partition,
            .priority_tiers = {{"one", one}, {"two", two}, {"three", three}},
            .partitions_by_pool = {{"p", {"one", "two", "three"}}}};
}

}  // namespace

TEST_CASE("a job that the pool names may borrow if it is short", "[lending]") {
    const auto lender = pool("cores: 1, partitions: one, lend: {partitions: two, max_time: 30}");
    CHECK(may_borrow(lender, {"two", "", 30min}, {}));
    CHECK_FALSE(may_borrow(lender, {"two", "", 31min}, {}));
    CHECK_FALSE(may_borrow(lender, {"two", "", {}}, {}));
    CHECK_FALSE(may_borrow(lender, {"three", "", 1min}, {}));
    CHECK_FALSE(may_borrow(pool("cores: 1"), {"two", "", 1min}, by_tier(2, 1, 1)));
}

TEST_CASE("a long job may borrow if members can preempt it", "[lending]") {
    const auto lender = pool("cores: 1, partitions: [one, three], lend: {partitions: two}");
    const Borrower job{"two", "low", {}};
    CHECK(may_borrow(lender, job, by_tier(2, 1, 2)));
    CHECK_FALSE(may_borrow(lender, job, by_tier(2, 1, 1)));
    CHECK(may_borrow(pool("cores: 1, lend: {partitions: two}"), job, by_tier(2, 1, 1)));
    const auto with_promise = pool("cores: 1, lend: {partitions: two, max_time: 30}");
    CHECK_FALSE(may_borrow(with_promise, job, by_tier(2, 1, 1)));
    CHECK(may_borrow(with_promise, job, by_tier(2, 1, 2)));
    CHECK_FALSE(may_borrow(pool("cores: 1, lend: {max_time: 30}"), job, by_tier(2, 1, 2)));
    auto suspending = by_tier(2, 1, 2);
    suspending.spared_partitions = {"two"};
    CHECK_FALSE(may_borrow(lender, job, suspending));

    const Preemption by_qos{.by = qos, .qos_preempts = [](auto high, auto low) {
                                return high != "normal" && low == "low";
                            }};
    CHECK(may_borrow(pool("cores: 1, qos: high, lend: {qos: LOW}"), job, by_qos));
    CHECK_FALSE(may_borrow(pool("cores: 1, qos: [high, normal], lend: {qos: low}"), job, by_qos));
}

TEST_CASE("a loan without a bound is found out", "[lending]") {
    TestSite site;
    const auto check = [&](const char* keys, const Preemption& preemption) {
        const std::vector pools{pool(std::string("cores: 1, ") + keys)};
        return check_lending(pools, site.plan(pools), site, preemption);
    };
    check_says(check("partitions: one, lend: {partitions: two}", {}).unbounded.at(0).message,
               "a loan to partition two would have no bound");
    CHECK(check("partitions: one, lend: {qos: low}", {}).unbounded.size() == 1);
    CHECK(check("partitions: one, lend: {partitions: two}", by_tier(1, 1, 2)).unbounded.size() ==
          1);
    CHECK(check("partitions: one, lend: {qos: low}", by_tier(1, 1, 1)).unbounded.size() == 1);
    CHECK(check("partitions: one, lend: {qos: low}", by_tier(2, 1, 1)).unbounded.empty());
    CHECK(check("partitions: one, lend: {partitions: two}", by_tier(2, 1, 1)).unbounded.empty());
    CHECK(check("partitions: one, lend: {max_time: 5}", {}).unbounded.empty());
    check_says(
        check("users: user1, lend: {partitions: two}", by_tier(2, 1, 1)).warnings.at(0).message,
        "members in partition three cannot preempt borrowers in two");
}

TEST_CASE("a borrower is charged to the pool only for what the rest lacks", "[lending]") {
    TestSite site;
    const std::vector pools{pool("cores: 1, memory: 2000, lend: {max_time: 5}")};
    const auto plan = site.plan(pools);
    const auto& division = plan.divisions.at(0);
    const NodeId node{0};
    const Side borrower{.pool = {}, .lenders = 1};
    const auto on_loan = access_to(division, pools, borrower);
    CHECK(on_loan.barred_cores.empty());
    CHECK(on_loan.lent_cores == Cores{7});
    CHECK(on_loan.memory_mb == 8000);

    Ledger ledger;
    ledger.charge(1, {}, {{{node, 5000, {0}}}}, pools, plan);
    ledger.charge(2, borrower, {{{node, 1500, {1}}}}, pools, plan);
    const auto member = access_to(division, pools, {.pool = 0});
    const auto memory = memory_view(division, member, {6500, ledger.charged_on(node)});
    CHECK(std::pair(memory.size_mb, memory.used_mb) == std::pair(2000UL, 500UL));
    CHECK(ledger.seen(2, node, 1500, member) == 500);
    ledger.release(2);
    CHECK(ledger.charged_on(node).empty());
}
