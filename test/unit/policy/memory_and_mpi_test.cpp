// SPDX-License-Identifier: GPL-2.0-or-later
#include "catch.hpp"
#include "job/comment.hpp"
#include "job/memory_facts.hpp"
#include "job/record.hpp"
#include "mpi/selector.hpp"
#include "mpi/stacks.hpp"
#include "policy/policy.hpp"

using namespace espalier;

namespace {

Policy policy_of(const std::string& text) {
    const auto policy = parse_policy(text, "p", {});
    REQUIRE(policy);
    return *policy;
}

}  // namespace

TEST_CASE("a stored record with memory and MPI options reads back whole") {
    const auto* text =
        "v1 on_oom=step mem_warn=90:USR1 mem_report=1 watch=step,90:USR1,report,clean_shm "
        "run=2,cpu,500,0,1 "
        "mpi=intel";
    const auto record = decode_record(text);
    REQUIRE(record);
    CHECK(record->memory.on_oom == OnOom::step);
    CHECK(record->mpi_stack == "intel");
    CHECK(encode_record(*record) == text);
}

TEST_CASE("a job's options win over the site's memory rules, which hold only in their partitions") {
    const auto rules = policy_of("memory: {on_oom: job, warn_at: 90%, partitions: [mpi]}").memory;
    CHECK(watch_for({}, rules, "mpi") == MemoryWatch{OnOom::job, {90}});
    CHECK(watch_for({.on_oom = OnOom::task}, rules, "mpi") == MemoryWatch{OnOom::task, {90}});
    CHECK(watch_for({}, rules, "serial") == MemoryWatch{});
}

TEST_CASE("facts about memory join Espalier's comment, and leave another's alone") {
    const MemoryFacts facts{{{"n2", "0", OomFact::Hit::job, 200, 200, OnOom::job}},
                            {{"n1", 12, 200}}};
    const auto comment = add_facts("espalier: 2 nodes", facts);
    CHECK(comment ==
          "espalier: 2 nodes\nespalier: oom node=n2 step=0 hit=job limit=200M peak=200M ended=job\n"
          "espalier: peak n1=12M/200M");
    CHECK(read_facts(comment) == facts);
    CHECK(add_facts("burst buffer", facts) == "burst buffer");
}

TEST_CASE("a comment has nothing that would end a text in SQL") {
    CHECK(write_comment({.state = unfit_state("has account o'neil\\")}).find_first_of("'\\") ==
          std::string::npos);
}

TEST_CASE("a stack is chosen by the option, then the selector, then the partition's default") {
    const auto rules = policy_of(
                           "mpi: {default: {stack: a, partitions: [mpi]}, stacks: {a: {kind: "
                           "openmpi, prefix: /a}, "
                           "b: {kind: intel, prefix: /b, aliases: [impi]}}}")
                           .mpi;
    const auto chosen = [&](const StackWishes& wishes) {
        const auto choice = choose_stack(rules, wishes);
        return !choice ? "refused" : choice->stack ? choice->stack->name : "none";
    };
    CHECK(chosen({"IMPI", "a", {"mpi"}}) == "b");
    CHECK(chosen({"none", "a", {"mpi"}}) == "none");
    CHECK(chosen({"c", "a", {"mpi"}}) == "refused");
    CHECK(chosen({{}, "b", {"mpi"}}) == "b");
    CHECK(chosen({{}, "c", {"mpi"}}) == "a");
    CHECK(chosen({{}, {}, {"serial"}}) == "none");
    CHECK(join_constraints("x|y", "mpi") == "(x|y)&mpi");
}

TEST_CASE("a selector file reads the same however it was saved") {
    const auto* text =
        GENERATE("mpich", "MPICH\r\n", "\xef\xbb\xbfmpich\n", "# mine\n\n\tmpich  # fast\n");
    CHECK(parse_selector(text, "f").value_or(std::nullopt) == "mpich");
    CHECK(!parse_selector("mpich\nintel\n", "f"));
}
