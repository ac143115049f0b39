// SPDX-License-Identifier: GPL-2.0-or-later
#include "schedule/gpu_trials.hpp"
#include "schedule/node_gres.hpp"
#include "test_cluster.hpp"

using namespace espalier;
using namespace espalier::testing;

namespace {

using Range = std::pair<std::uint32_t, std::uint32_t>;
using Counts = std::map<NodeId, std::uint32_t>;

constexpr NodeId n0{0}, n1{1};

Range on_a_node(const JobSpec& job) {
    const auto wish = gpu_demand_of(job).wishes.at(0);
    return {wish.least, wish.most};
}

}  // namespace

TEST_CASE("every way of asking gives a range of GPUs for each node", "[gpus]") {
    CHECK(on_a_node({.gres = {.per_node = "gres/gpu:a100:2"}}) == Range{2, 2});
    CHECK(on_a_node({.gres = {.per_job = "gpu:8", .per_node = "gpu:4"}}) == Range{4, 4});
    CHECK(on_a_node({.gres = {.per_job = "gpu:6"}}) == Range{1, 6});
    CHECK(on_a_node({.min_nodes = 3, .gres = {.per_job = "gpu:6"}}) == Range{1, 4});
    CHECK(on_a_node({.max_nodes = 1, .gres = {.per_job = "gpu:3"}}) == Range{3, 3});
    CHECK(on_a_node({.tasks = 3, .gres = {.per_task = "gpu:2"}}) == Range{2, 6});
    CHECK(on_a_node({.tasks = 8, .tasks_per_node = 2, .gres = {.per_task = "gpu:1"}}) ==
          Range{1, 2});
    CHECK(on_a_node({.gres = {.per_socket = "gpu:2"}, .sockets_per_node = 2}) == Range{4, 4});
    CHECK(on_a_node({.tasks = 6, .gres = {.per_job = "gres:gpu"}, .tasks_per_gpu = 2}) ==
          Range{1, 3});
    CHECK(gpu_demand_of({.gres = {.per_node = "shard:2,nic"}}).wishes.empty());
    CHECK(gpu_demand_of({.cpus = 20, .gres = {.per_job = "gpu:8"}}).wishes.at(0).cpus == 2.5);
}

TEST_CASE("a node's list of GRES gives its GPUs and their sockets", "[gpus]") {
    auto node = machine(4, 2);
    set_gres(node, "gpu:A100:2(S:0,2),nic:1,gpu:v100:1(S:2-3),gpu:t4:1(S:0-3)");
    CHECK(node.gpus ==
          std::vector<Gpu>{{"a100", {0, 2}}, {"a100", {4, 6}}, {"v100", {4, 8}}, {"t4"}});
    CHECK(std::ranges::count(node.gres, "gpu:a100") == 1);
    set_gres(node, "gpu:4G(S:");
    CHECK(node.gpus.size() == most_owning_gpus + 1);
}

TEST_CASE("a job that leaves GPUs that it was shown is tried again with fewer", "[gpus]") {
    const auto demand = gpu_demand_of({.gres = {.per_job = "gpu:5"}});
    std::vector<GpuLimits> asked;
    std::optional<Counts> fitting;
    const auto run = [&](Question question) {
        asked.clear();
        return run_within_gpu_shares(
                   demand, question,
                   [&](const GpuLimits& limits) {
                       asked.push_back(limits);
                       if (limits.counts.empty())
                           return GpuOutcome{{.fits = true}, {{n0, 4, 4}, {n1, 4, 1}}};
                       GpuOutcome result{{.fits = limits.counts == fitting}};
                       for (const auto& [node, count] : limits.counts)
                           result.nodes.push_back({node, count, count});
                       return result;
                   })
            .fits;
    };
    fitting = {{n0, 4}, {n1, 1}};
    CHECK((run(Question::start_now) && asked.size() == 2));
    fitting = {{n0, 3}, {n1, 2}};
    CHECK((run(Question::start_now) && asked.back().counts == fitting));
    fitting.reset();
    CHECK_FALSE(run(Question::start_now));
    CHECK(asked.at(3).only_what_it_can_feed);
    CHECK((run(Question::start_when) && asked.size() == 1));
}
