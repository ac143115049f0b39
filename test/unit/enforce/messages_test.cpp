// SPDX-License-Identifier: GPL-2.0-or-later
#include "enforce/messages.hpp"

#include "catch.hpp"

using namespace espalier;
using namespace espalier::enforce;
using Hit = OomFact::Hit;
using Unit = MemoryRun::Unit;

namespace {

OomFact kill_at(Hit hit) {
    return {.node = "n1", .step = "0", .hit = hit, .limit_mb = 100, .peak_mb = 100};
}

// On a node of 1000M.
std::string advice(const MemoryRun& run, std::uint64_t request_mb, Hit hit = Hit::job) {
    const Assignment job{.run = run, .request_mb = request_mb, .node_mb = 1000};
    return explain_incident({.fact = kill_at(hit)}, {}, job).at(1);
}

}  // namespace

TEST_CASE("advice is in the job's own kind of option") {
    CHECK(advice({}, 100) == "ask for more on each node, such as --mem=200M");
    CHECK(advice({.several_tasks = true}, 100).ends_with("200M, or for fewer tasks on each"));
    CHECK(advice({.unit = Unit::cpu, .unit_mb = 50, .several_tasks = true}, 100) ==
          "ask for more for each CPU, such as --mem-per-cpu=100M");
    CHECK(advice({.unit = Unit::gpu, .unit_mb = 100}, 200).ends_with("--mem-per-gpu=200M"));
}

TEST_CASE("advice stays within the node's size and the partition's limit") {
    CHECK(advice({}, 700).ends_with("--mem=1000M"));
    CHECK(advice({.most_mb = 800}, 700).ends_with("--mem=800M"));
    CHECK(advice({.most_mb = 700}, 700).starts_with("the job has all that its partition allows"));
    CHECK(advice({.unit = Unit::cpu, .unit_mb = 200}, 600).ends_with("--mem-per-cpu=333M"));
    CHECK(advice({.unit = Unit::cpu, .unit_mb = 333}, 999).starts_with("this node has no more"));
    CHECK(advice({}, 150, Hit::step).ends_with("srun --mem=150M; the job has 150M"));
}

TEST_CASE("a node that runs short is the job's own doing if the job has all of it") {
    CHECK(advice({}, 500, Hit::node).starts_with("the node ran short, not the job"));
    for (const auto hit : {Hit::job, Hit::node}) {
        CHECK(advice({.unit = Unit::all}, 900, hit).find("ask for more nodes") !=
              std::string::npos);
        CHECK(advice({}, 1000, hit).find("ask for more nodes") != std::string::npos);
    }
}

TEST_CASE("an explanation claims no kill where there was none, and no calm where Slurm ends more") {
    const auto slowed = explain_incident({.fact = kill_at(Hit::job), .throttled = true}, {}, {});
    CHECK(slowed.front().find("killed") == std::string::npos);
    CHECK(slowed.back().starts_with("nothing is ended"));
    CHECK(explain_incident({.fact = kill_at(Hit::job), .slurm_ends_it = true}, {}, {}).back() ==
          "Slurm ends the step, as --oom-kill-step asks");
}

TEST_CASE("a process's name stays text in the explanation") {
    const Holders holders{.largest = {{.pid = 9, .name = "\x1b[2J\nx", .resident = 1 << 20}}};
    const auto lines = explain_incident({.fact = kill_at(Hit::job)}, holders, {});
    REQUIRE(lines.at(1).starts_with("largest"));
    for (const auto& line : lines) CHECK(line.find_first_of("\x1b\n") == line.npos);
}

TEST_CASE("a report leads with what the job needs, and the comment keeps both figures") {
    const PeakFact old_node{.node = "n1", .peak_mb = 50, .request_mb = 100};
    const PeakFact new_node{.node = "n2", .peak_mb = 99, .request_mb = 100, .need_mb = 4};
    const auto comment = add_facts(add_facts("", {.peaks = {new_node}}), {.peaks = {old_node}});
    CHECK(comment == "espalier: peak n1=50M/100M n2=99M/100M\nespalier: need n2=4M");
    CHECK(remove_facts(comment).empty());
    CHECK(report_lines(read_facts(comment).peaks, 2) ==
          Lines{"memory on n1: peak 50M of 100M requested (50%, file cache included)",
                "memory on n2: peak 4M of 100M requested (4%); 99M with file cache"});
}
