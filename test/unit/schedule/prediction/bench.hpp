// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include "schedule/prediction/admission.hpp"
#include "schedule/prediction/predict.hpp"
#include "schedule/prediction/slurm_defaults.hpp"
#include "test_cluster.hpp"

namespace espalier::testing {

// A TestCluster under a load. Jobs are in partition two, and have 1 MB for each CPU by default.
class Bench : public TestCluster {
public:
    explicit Bench(std::string policy = "") : TestCluster(std::move(policy)) {
        for (auto& [name, partition] : facts.partitions)
            partition.defaults.memory = {.mb = 1, .per_cpu = true};
    }

    void give_gres(const std::vector<std::string_view>& lists) {
        facts.node = [lists](NodeId id) {
            const auto list = lists.at(index_of(id));
            const std::uint32_t gpus = count_of(read_gres(list), {.kind = "gpu"});
            return NodeSpec{
                .id = id, .cpus = 8, .memory_mb = 8000, .gpus = gpus, .features = "", .gres = list};
        };
    }

    Load& load() {
        if (!load_) load_.emplace(**this);
        return *load_;
    }

    // By a job that is named after the time at which it ends.
    void occupy(std::uint32_t node, const Cores& cores, std::uint64_t memory_mb = 0,
                Membership pool = {}, std::time_t end = 0, std::string_view gres = "") {
        auto& used = load().nodes[node];
        used.used_cpus += cores.size();
        used.used_memory_mb += memory_mb;
        for (const auto& each : read_gres(gres)) used.used_gres.push_back(each);
        load().attribute(
            {.id = std::to_string(end),
             .partition = "two",
             .pool = pool,
             .end = end,
             .holdings = {{.node = NodeId{node}, .memory_mb = memory_mb, .cores = cores}},
             .gres = {{NodeId{node}, read_gres(gres)}}});
    }

    PlainJob queued(JobSpec job, const TypedOptions& options = {}) {
        return value_of(submit(std::move(job), options));
    }

    // "n0 n1", or why not.
    std::string place(JobSpec job, const TypedOptions& options = {}) {
        last = submit(std::move(job), options).and_then([&](const PlainJob& plain) {
            return predict(**this, load(), plain, as_it_is);
        });
        return last ? names_of(last->nodes) : last.error().message;
    }

    std::string names_of(std::span<const NodeId> nodes) const {
        std::string names;
        for (const auto node : nodes)
            names += (names.empty() ? "" : " ") + facts.inventory.nodes[index_of(node)].name;
        return names;
    }

    Result<Prediction> last;

private:
    Result<PlainJob> submit(JobSpec job, const TypedOptions& options) {
        if (job.partitions.empty()) job.partitions = {"two"};
        job.memory_is_default =
            job.memory_mb + job.memory_mb_per_cpu + job.memory_mb_per_gpu == 0 && !job.all_memory;
        return with_implied_figures(job).and_then(
            [&](const JobSpec& spec) { return predict_admission(**this, load(), spec, options); });
    }

    std::optional<Load> load_;
};

inline JobSpec on_nodes(std::uint32_t count) {
    return {.min_nodes = count, .max_nodes = count};
}

}  // namespace espalier::testing
