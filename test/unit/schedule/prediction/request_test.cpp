// SPDX-License-Identifier: GPL-2.0-or-later
#include "bench.hpp"
#include "schedule/prediction/features.hpp"

using namespace espalier;
using namespace espalier::testing;

TEST_CASE("figures follow from each other as in sbatch") {
    const auto job = value_of(with_implied_figures(
        {.gres = {.per_job = "gpu:8", .per_node = "gpu:4", .per_task = "gpu:2"},
         .cpus_per_gpu = 3}));
    CHECK(std::vector{job.min_nodes, job.max_nodes, job.tasks, job.tasks_per_node,
                      job.cpus_per_task, job.cpus} == Cores{2, 2, 4, 2, 6, 24});
    CHECK(value_of(with_implied_figures({.min_nodes = 4, .max_nodes = 4, .tasks = 2})).max_nodes ==
          2);
    check_says(error_of(with_implied_figures({.gres = {.per_job = "gpu:5", .per_node = "gpu:2"}})),
               "do not agree");
    check_says(error_of(with_implied_figures({.gres = {.per_task = "gpu:1"}})), "add --ntasks");
}

TEST_CASE("constraints are read from the left, as in Slurm") {
    CHECK(has_features("b,c", "a|b&c"));
    CHECK_FALSE(has_features("a", "a|b&c"));
    CHECK(has_features("a", "a|(b&c)"));
    CHECK_FALSE(has_features("ab", "a"));
    CHECK_FALSE(has_features("a", "a)"));
    CHECK(alternatives_in("c&[a|(b|d)]") == std::vector<std::string>{"c&a", "c&(b|d)"});
}

TEST_CASE("generic resources are read as jobs and nodes write them") {
    CHECK(read_gres(
              "gres/gpu:A100=2,gpu:(null):3(IDX:0,2-3),mps:0,bandwidth:no_consume:2K,gpu:2080ti") ==
          std::vector<GresCount>{{"gpu", "a100", 2},
                                 {"gpu", "", 3},
                                 {"bandwidth", "", 2048, false},
                                 {"gpu", "2080ti", 1}});
}
