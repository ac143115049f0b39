// SPDX-License-Identifier: GPL-2.0-or-later
#include "schedule/confinement.hpp"

#include "checks.hpp"
#include "job/options.hpp"
#include "topology/idle_cluster.hpp"

using namespace espalier;
using namespace espalier::testing;
using namespace std::chrono_literals;
using By = Confinement::By;

namespace {

const Span leaf{Span::Kind::level, 1, {}};

// Leaf A has nodes 0 to 2, leaf B nodes 3 and 4.
Fabric two_leaves(bool joined) {
    std::vector<SwitchSpec> specs{{"A", {NodeId{0}, NodeId{1}, NodeId{2}}, {}},
                                  {"B", {NodeId{3}, NodeId{4}}, {}}};
    if (joined) specs.push_back({"T", {}, {0, 1}});
    return Fabric::build(specs).value();
}

// The refusal of a job on `idle` nodes of 8 CPUs; empty if it is accepted.
std::string refusal(By by, bool joined, const Request& request, std::uint32_t idle = 5) {
    std::vector<Candidate> nodes(idle, {.cpus = 8});
    for (std::uint32_t at = 0; at < idle; ++at) nodes[at].node = NodeId{at};
    const auto checked =
        check_confinement({by, leaf}, two_leaves(joined), nodes, request, {"rack", "pod"});
    return checked ? "" : checked.error().message;
}

// What a node of 8 cores, 16 threads, 16000 MB and 2 GPUs could give; 0 if it is of no use.
std::uint32_t cpus_for(const NodeNeeds& needs) {
    const auto candidate = idle_candidate({NodeId{0}, 16, 2, 16000, 2, 1, "ib,avx2"}, needs);
    return candidate ? candidate->cpus : 0;
}

Result<Span> read_span_option(const char* text, const Fabric& fabric, const LevelNames& names) {
    JobRecord record;
    return read_options({{"span", text}}, names, record)
        .and_then([&] { return check_span_level(record.span.value_or(Span{}), fabric, names); })
        .map([&] { return record.span.value_or(Span{}); });
}

}  // namespace

TEST_CASE("a span must name a level that the fabric has", "[refusal]") {
    CHECK(value_of(read_span_option("pod", two_leaves(true), {"rack", "pod"})).level == 2);
    CHECK(error_of(read_span_option("3", two_leaves(true), {"rack"})) ==
          "--span=3: there is no level 3, the highest is 2; use rack, 2, best or none");
    check_says(error_of(read_span_option("leaf", {}, {})), "no switch topology");
    check_says(error_of(read_span_option("laef", two_leaves(true), {})), "--span: ");
    CHECK(value_of(read_span_option("best", {}, {})).kind == Span::Kind::best);
}

TEST_CASE("only a job's own span, or a default that never lapses, can turn it away", "[refusal]") {
    PlacementRules rules;
    CHECK(confinement_of({}, rules, false).by == By::fabric);
    CHECK(confinement_of({}, rules, true).by == By::nothing);
    CHECK(confinement_of(Span{Span::Kind::level, 1, 10min}, rules, false).by == By::own_span);
    rules.default_span = leaf;
    CHECK(confinement_of({}, rules, false).by == By::default_span);
    CHECK(confinement_of(Span{}, rules, false).by == By::fabric);
    rules.max_wait = 1h;
    CHECK(confinement_of({}, rules, false).by == By::fabric);
    rules.enabled = false;
    CHECK(confinement_of({}, rules, false).by == By::nothing);

    CHECK(may_exclude({By::own_span, leaf}, two_leaves(true)));
    CHECK(may_exclude({By::fabric, {}}, two_leaves(false)));
    CHECK_FALSE(may_exclude({By::fabric, {}}, two_leaves(true)));
    CHECK_FALSE(may_exclude({By::own_span, leaf}, {}));
}

TEST_CASE("a job too large for its span is refused with the largest that fits", "[refusal]") {
    CHECK(refusal(By::own_span, true, {.min_nodes = 3}).empty());
    CHECK(refusal(By::own_span, true, {.min_nodes = 4}) ==
          "--span=rack: 4 nodes do not fit under one switch of level 1 (rack); the largest, A, has "
          "3 nodes for this job; ask for less, or use --span=pod");
    check_says(refusal(By::own_span, true, {.cpus = 25}), "has 24 CPUs");
    check_says(refusal(By::default_span, true, {.min_nodes = 4}), "--span=pod or --span=none");
    CHECK(refusal(By::own_span, true, {.min_nodes = 6}).ends_with("; ask for less"));
}

TEST_CASE("separate fabrics are blamed only for what they alone prevent", "[refusal]") {
    check_says(refusal(By::fabric, false, {.min_nodes = 4}), "no switch joins the fabrics");
    CHECK(refusal(By::fabric, false, {.min_nodes = 6}).empty());
    CHECK(refusal(By::fabric, false, {.min_nodes = 4}, 6).empty());
    CHECK(refusal(By::own_span, false, {.min_nodes = 4}, 0).empty());
}

TEST_CASE("an idle node offers a job what it can use in whole tasks", "[idle]") {
    CHECK(cpus_for({.constraint = ""}) == 16);
    CHECK(cpus_for({.cpus = 17, .constraint = ""}) == 0);
    CHECK(cpus_for({.cpus_per_task = 5, .constraint = ""}) == 15);
    CHECK(cpus_for({.threads_per_core = 1, .constraint = ""}) == 8);
    CHECK(cpus_for({.memory_mb = 16001, .constraint = ""}) == 0);
    CHECK(cpus_for({.memory_mb_per_cpu = 3000, .constraint = ""}) == 5);
    CHECK(cpus_for({.cpus_per_task = 6, .memory_mb_per_cpu = 3000, .constraint = ""}) == 0);
    CHECK(cpus_for({.gpus = 3, .constraint = ""}) == 0);
    CHECK(cpus_for({.cpus_per_task = 3, .gpus_per_task = 1, .constraint = ""}) == 6);
}

TEST_CASE("a constraint that is not understood counts in the job's favour", "[idle]") {
    for (const auto* met :
         {"ib", "ib&avx2", "ib,avx2", "opa|ib", "[opa|ib]", "opa*2", "(opa&x)|y"}) {
        CAPTURE(met);
        CHECK(cpus_for({.constraint = met}) == 16);
    }
    for (const auto* unmet : {"opa", "avx", "ib&opa", "opa|x"}) {
        CAPTURE(unmet);
        CHECK(cpus_for({.constraint = unmet}) == 0);
    }
}

TEST_CASE("GPUs are counted in each of Slurm's spellings", "[idle]") {
    const std::map<std::string, std::uint32_t> counts{{"", 0},
                                                      {"gres:nic:2", 0},
                                                      {"gpu", 1},
                                                      {"gres:gpu:2080ti", 1},
                                                      {"gres:gpu:a100:2", 2},
                                                      {"gres/nic=4,gres/gpu=3", 3},
                                                      {"gres/gpu:0", 0}};
    for (const auto& [text, count] : counts) CHECK(gpus_in(text) == count);
}

TEST_CASE("a job asks for the kinds of GRES of which it wants at least one", "[idle]") {
    CHECK(gres_kinds_in("gres:gpu:a100:2,gres/nic,gres/mps=0") ==
          std::vector<std::string>{"gpu", "nic"});
    CHECK(gres_kinds_in("").empty());
}
