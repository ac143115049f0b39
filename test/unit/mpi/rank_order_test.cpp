// SPDX-License-Identifier: GPL-2.0-or-later
#include <algorithm>

#include "base/text.hpp"
#include "checks.hpp"
#include "mpi/fill.hpp"
#include "mpi/order_environment.hpp"
#include "mpi/stack_environment.hpp"

using namespace espalier;
using namespace espalier::testing;

namespace {

NodeNames names_in(const std::string& list) {
    const auto names = split(list, ',');
    return {names.begin(), names.end()};
}

Environment script_with(const char* tasks, const char* cpus) {
    return {{order_variable(0), "a,c,b"},
            {"SLURM_NODELIST", "a,b,c"},
            {"SLURM_JOB_NODELIST", "a,b,c"},
            {"SLURM_TASKS_PER_NODE", tasks},
            {"SLURM_JOB_CPUS_PER_NODE", cpus}};
}

Environment in_order(Environment environment) {
    give_order_to_shell(environment, names_in);
    return environment;
}

}  // namespace

TEST_CASE("counts for each node are read and written as Slurm has them", "[ranks]") {
    CHECK(format_counts(NodeCounts{4, 4, 6, 4}) == "4(x2),6,4");
    CHECK(parse_counts("4(x2),6,4", 4) == NodeCounts{4, 4, 6, 4});
    for (const char* text : {"", "4", "4(x3)", "4(x99999999999)", "4(x)", "4(2)", "4,", "(x2)"}) {
        CAPTURE(text);
        CHECK_FALSE(parse_counts(text, 2).has_value());
    }
}

TEST_CASE("tasks go to each node in turn while it has room, and then to all", "[ranks]") {
    const NodeCounts room{4, 1, 3};
    CHECK(spread_tasks(room, 4) == NodeCounts{2, 1, 1});
    CHECK(spread_tasks(room, 8) == room);
    CHECK(spread_tasks(room, 10) == NodeCounts{5, 2, 3});
}

TEST_CASE("each node keeps its tasks, and gets the ranks after the node before it", "[ranks]") {
    const auto numbers = [](const NodeCounts& tasks, const char* order) {
        return value_of(number_ranks({"a", "b", "c"}, tasks, names_in(order), "pmi2"));
    };
    CHECK(numbers({2, 2, 2}, "a,c,b").first_ranks == NodeCounts{0, 4, 2});
    CHECK(numbers({2, 2, 2}, "a,c,b").keeps_groups);
    CHECK(numbers({3, 1, 2}, "a,c,b").first_ranks == NodeCounts{0, 5, 3});
    CHECK_FALSE(numbers({3, 1, 2}, "a,c,b").keeps_groups);
    // A step on some of the job's nodes, and one on a node that the job has gained.
    CHECK(numbers({1, 1, 1}, "x,c,y,a,b").first_ranks == NodeCounts{1, 2, 0});
    CHECK(numbers({1, 1, 1}, "c,b").first_ranks == NodeCounts{2, 1, 0});
}

TEST_CASE("thousands of nodes are numbered unless the PMI could not describe them", "[ranks]") {
    const auto is_numbered = [](std::size_t count, unsigned on_last, const char* pmi) {
        NodeNames nodes;
        while (nodes.size() < count) nodes.push_back(std::to_string(nodes.size()));
        NodeCounts tasks(count, 8);
        tasks.back() = on_last;
        auto order = nodes;
        std::ranges::reverse(order);
        return number_ranks(nodes, tasks, order, pmi).has_value();
    };
    CHECK(is_numbered(20000, 8, "pmi2"));
    CHECK(is_numbered(20000, 7, "none"));
    // "(vector" and ")", 10 entries like ",(9,1,8)", 90 of 9 characters and 12 of 10 make 1018.
    CHECK(is_numbered(112, 7, "pmi2"));
    CHECK_FALSE(is_numbered(113, 7, "pmi2"));
    CHECK(is_numbered(10240, 7, "pmix_v4"));
    CHECK_FALSE(is_numbered(20000, 8, "pmix_v4"));
}

TEST_CASE("a script has mpirun's list in order, and every list lines up with the others",
          "[ranks]") {
    auto even = in_order(script_with("2(x3)", "4(x3)"));
    CHECK(even["ESPALIER_NODES"] == "a,c,b");
    CHECK(even["SLURM_NODELIST"] == "a,c,b");
    CHECK(even["SLURM_JOB_NODELIST"] == "a,b,c");
    CHECK_FALSE(even.contains("ESPALIER_NODE_RANK"));

    auto uneven = in_order(script_with("2(x2),1", "4,8,2"));
    CHECK(uneven["SLURM_NODELIST"] == "a,c,b");
    CHECK(uneven["SLURM_JOB_NODELIST"] == "a,c,b");
    CHECK(uneven["SLURM_TASKS_PER_NODE"] == "2,1,2");
    CHECK(uneven["SLURM_JOB_CPUS_PER_NODE"] == "4,2,8");

    // A shell in a step on one of the nodes.
    CHECK(in_order(script_with("1", "4(x3)"))["SLURM_NODELIST"] == "a,b,c");
}

TEST_CASE("srun and a new job get Slurm's lists back, unless the user has changed them",
          "[ranks]") {
    auto before = script_with("2(x2),1", "4,8,2");
    auto environment = in_order(before);
    SECTION("srun") {
        restore_slurms_lists(environment);
        before.emplace("ESPALIER_NODES", "a,c,b");
        CHECK(environment == before);
    }
    SECTION("a new job") {
        forget_order(environment);
        before.erase(order_variable(0));
        CHECK(environment == before);
    }
    SECTION("a job that has shrunk") {
        environment["SLURM_NODELIST"] = environment["SLURM_JOB_NODELIST"] = "a";
        restore_slurms_lists(environment);
        CHECK(environment["SLURM_JOB_NODELIST"] == "a");
    }
}

TEST_CASE("a task has its place in its own component", "[ranks]") {
    const auto task_on = [](const char* node) {
        Environment environment{{order_variable(0), "a,c,b"},
                                {order_variable(1) + "_HET_GROUP_1", "e,d"},
                                {"ESPALIER_NODES", "a,c,b"},
                                {"SLURMD_NODENAME", node}};
        give_order_to_task(environment, names_in);
        return environment["ESPALIER_NODE_RANK"] + " of " + environment["ESPALIER_NODES"];
    };
    CHECK(task_on("b") == "2 of a,c,b");
    CHECK(task_on("d") == "1 of e,d");
    CHECK(task_on("f") == " of ");
}

TEST_CASE("a change of MPI in a filled job keeps its tasks in order", "[ranks]") {
    auto environment = script_with("1(x3)", "4,8,2");
    const auto fill = fill_nodes(std::vector<NodeCpus>{{4, 4}, {8, 8}, {2, 2}}, 0);
    environment[fill_variable] = encode_fill(fill);
    apply_edits(fill_environment(fill), environment);
    environment = in_order(environment);
    set_shell_up(nullptr, "/plugins", environment);
    CHECK(environment["SLURM_NODELIST"] == "a,c,b");
    CHECK(environment["SLURM_TASKS_PER_NODE"] == "4,2,8");
}
