// SPDX-License-Identifier: GPL-2.0-or-later
#include "reserve/among.hpp"
#include "reserve/membership.hpp"
#include "reserve/queueing.hpp"
#include "test_site.hpp"

using namespace espalier;
using namespace espalier::testing;

namespace {

// The job's pool, "none", or why it is refused.
std::string pool_of(const std::vector<PoolSpec>& pools, const JobTraits& job) {
    const auto found = find_membership(pools, TestSite().plan(pools), job);
    if (!found) return found.error();
    const auto position = *found;
    return position ? pools[*position].name : "none";
}

}  // namespace

TEST_CASE("--among takes hostlists and patterns, joined by |", "[among]") {
    TestSite site(std::vector(4, machine(1, 1)));
    site.nodes[2].name = "gpu1";
    site.nodes[3].name.clear();
    const auto among = [&](const std::string& list) {
        const auto match = match_among(list, site);
        std::string text;
        for (const bool chosen : match.nodes) text += chosen ? 'x' : '.';
        return text + match.problem;
    };
    CHECK(among("n0,gpu1") == "x.x.");
    CHECK(among("n1|gpu*|n1") == ".xx.");
    CHECK(among("*1") == ".xx.");
    CHECK(among("*") == "xxx.");
    CHECK(among("u*") == "....");
    CHECK(among("n9|n0|n8") == "x...unknown node in n9");
    CHECK(among("n0|n1|n9,gpu1|n8") == "xxx.unknown node in n9,gpu1");
    check_says(among("n0,g*"), "....'n0,g*' mixes * with a hostlist");
    check_says(among(repeated("*", 65)), "....the list has more than 64 stars");
}

TEST_CASE("the hostlists of --among are looked up together", "[among]") {
    TestSite site(std::vector(4, machine(1, 1)));
    unsigned lookups = 0;
    site.nodes_in = [&, look_up = site.nodes_in](const std::string& list) {
        ++lookups;
        return look_up(list);
    };
    CHECK(match_among(repeated("n0|n1|", 200) + "n2", site).problem.empty());
    CHECK(lookups == 1);
    CHECK(match_among(repeated("n0|", 200) + repeated("n9|", 200), site).problem ==
          "unknown node in n9");
    CHECK(lookups <= 20);
}

TEST_CASE("a job belongs to the first pool whose selectors it all matches", "[membership]") {
    std::vector pools{
        pool("cores: 1", "asked"), pool("cores: 1, partitions: one, qos: [high, top]", "both"),
        pool("cores: 1, accounts: chem", "chem"), pool("cores: 1, users: user7", "own"),
        pool("cores: 1, gres: [nic, gpu]", "gpu")};
    pools[0].on_request = true;
    CHECK(pool_of(pools, {"one", "top", "chem", 7, {"gpu"}, ""}) == "both");
    CHECK(pool_of(pools, {"two", "top", "chem", 7, {"gpu"}, ""}) == "chem");
    CHECK(pool_of(pools, {"one", "low", "", 7, {"gpu"}, ""}) == "own");
    CHECK(pool_of(pools, {"one", "", "", 8, {"mps", "gpu"}, ""}) == "gpu");
    CHECK(pool_of(pools, {"one", "", "", 0, {"mps"}, ""}) == "none");
    CHECK(pool_of(pools, {"one", "top", "chem", 7, {}, "own"}) == "own");
    CHECK(pool_of(pools, {"one", "top", "chem", 7, {}, "asked"}) == "asked");
}

TEST_CASE("--core-pool is refused with the selector that the job fails", "[membership]") {
    const std::vector pools{
        pool("cores: 1, partitions: one, qos: high, accounts: chem, users: user7, gres: gpu")};
    check_says(pool_of(pools, {"two", "high", "chem", 7, {"gpu"}, "p"}),
               "partitions: one, and this job has partition two");
    check_says(pool_of(pools, {"one", "", "chem", 7, {"gpu"}, "p"}),
               "qos: high, and this job has no QOS");
    check_says(pool_of(pools, {"one", "high", "bio", 7, {"gpu"}, "p"}),
               "accounts: chem, and this job has account bio");
    check_says(pool_of(pools, {"one", "high", "chem", 0, {"gpu"}, "p"}), "users: user7");
    check_says(pool_of(pools, {"one", "high", "chem", 7, {}, "p"}), "gres: gpu");
    check_says(pool_of(pools, {"one", "", "", 0, {}, "q"}), "there is no pool q, only p");
    check_says(pool_of({}, {"one", "", "", 0, {}, "q"}), "no core pools");
}

TEST_CASE("a pool whose users have all gone is nobody's", "[membership]") {
    CHECK(pool_of({pool("cores: 1, users: gone")}, {"one", "", "", 0, {}, ""}) == "none");
}

TEST_CASE("a pool's partition queues apart only with both settings, and each missing one is named",
          "[queueing]") {
    TestSite site;
    const auto check = [&](const std::string& keys, std::uint32_t tier, std::uint64_t reserve) {
        const auto queueing = check_queueing(std::vector{pool("cores: 1, " + keys)}, site,
                                             {{{"one", tier}, {"two", 5}, {"three", 1}}, reserve});
        std::string text;
        for (const auto& name : queueing.separate_partitions) text += "apart: " + name;
        for (const auto& line : queueing.advice) text += line.substr(line.find("; "));
        return text;
    };
    const std::string tier = "; in slurm.conf give partition one PriorityTier=6";
    const std::string reserve = "; in slurm.conf add bf_min_prio_reserve=2 to SchedulerParameters";
    CHECK(check("partitions: one", 6, 2) == "apart: one");
    CHECK(check("partitions: one", 5, 2) == tier);
    CHECK(check("partitions: one", 6, 1) == reserve);
    CHECK(check("partitions: one", 1, 0) == tier + reserve);
    for (const auto* shared : {"partitions: one, confine: false", "partitions: one, qos: a",
                               "qos: a", "partitions: gone"}) {
        CHECK(check(shared, 1, 0).empty());
    }
    site.partitions["one"] = {NodeId{0}};
    site.partitions["two"] = {NodeId{1}};
    CHECK(check("partitions: one", 2, 2) == "apart: one");
}
